// Package opfx describes MLIR ops with Go values, and runs passes that obey them.
//
// Build it with the output of `opfx config --cflags` in CGO_CFLAGS, and that of
// `opfx config --libs` in CGO_LDFLAGS.
package opfx

// #include <stdlib.h>
// #include "shim.h"
import "C"

import (
	"errors"
	"runtime/cgo"
	"strings"
	"unsafe"
)

func init() {
	C.mlirRegisterAllPasses()
	C.opfxRegisterPasses()
}

// newRef copies text to C's heap, with the zero byte that MLIR's parser looks for.
func newRef(text string) C.MlirStringRef {
	return C.MlirStringRef{data: C.CString(text), length: C.size_t(len(text))}
}

func freeRef(ref C.MlirStringRef) { C.free(unsafe.Pointer(ref.data)) }

// A Context has all of MLIR's dialects, accepts unknown ones, and uses threads.
// Only one goroutine at a time may use it and its modules.
type Context struct {
	raw       C.MlirContext
	log       strings.Builder
	logHandle cgo.Handle
}

// NewContext returns a context for the caller to close.
func NewContext() *Context {
	dialects := C.mlirDialectRegistryCreate()
	defer C.mlirDialectRegistryDestroy(dialects)
	C.mlirRegisterAllDialects(dialects)
	c := &Context{raw: C.mlirContextCreateWithRegistry(dialects, true)}
	C.mlirContextSetAllowUnregisteredDialects(c.raw, true)
	c.logHandle = cgo.NewHandle(&c.log)
	C.collectErrors(c.raw, C.uintptr_t(c.logHandle))
	return c
}

// Close ends the context and its providers. Close its modules first.
func (c *Context) Close() {
	if c.raw.ptr != nil {
		C.mlirContextDestroy(c.raw)
		c.logHandle.Delete()
		c.raw.ptr = nil
	}
}

// check turns a failure into the errors that were emitted since the last check.
func (c *Context) check(succeeded bool) error {
	defer c.log.Reset()
	if succeeded {
		return nil
	}
	return errors.New(strings.TrimSpace(c.log.String()))
}

// A Module owns IR.
type Module struct {
	raw     C.MlirModule
	context *Context
}

// Parse returns a module for the caller to close.
func (c *Context) Parse(text string) (*Module, error) {
	ref := newRef(text)
	defer freeRef(ref)
	raw := C.mlirModuleCreateParse(c.raw, ref)
	if err := c.check(raw.ptr != nil); err != nil {
		return nil, err
	}
	return &Module{raw, c}, nil
}

// Close frees the IR.
func (m *Module) Close() {
	if m.raw.ptr != nil {
		C.mlirModuleDestroy(m.raw)
		m.raw.ptr = nil
	}
}

// Run runs a pipeline such as "builtin.module(cse,opfx-optimize)". It fails if
// a pass or a provider does.
func (m *Module) Run(pipeline string) error {
	c := m.context
	passes := C.mlirPassManagerCreate(c.raw)
	defer C.mlirPassManagerDestroy(passes)
	ref := newRef(pipeline)
	defer freeRef(ref)
	return c.check(C.parsePipeline(passes, ref, C.uintptr_t(c.logHandle)).value != 0 &&
		C.opfxPassManagerRunOnOp(passes, C.mlirModuleGetOperation(m.raw), true).value != 0)
}

func (m *Module) String() string {
	var text strings.Builder
	handle := cgo.NewHandle(&text)
	defer handle.Delete()
	C.printOperation(C.mlirModuleGetOperation(m.raw), C.uintptr_t(handle))
	return text.String()
}

// An Operation is lent to a provider, and lasts until its method returns.
type Operation struct{ raw C.MlirOperation }

// NumOperands returns how many operands the op has.
func (op Operation) NumOperands() int { return int(C.mlirOperationGetNumOperands(op.raw)) }

// NumResults returns how many results the op has.
func (op Operation) NumResults() int { return int(C.mlirOperationGetNumResults(op.raw)) }

// HasAttribute reports whether the op has an attribute of that name.
func (op Operation) HasAttribute(name string) bool {
	ref := newRef(name)
	defer freeRef(ref)
	return C.mlirOperationGetAttributeByName(op.raw, ref).ptr != nil
}
