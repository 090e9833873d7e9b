package opfx

// #include "shim.h"
import "C"

import (
	"errors"
	"runtime/cgo"
)

// A Kind is what an effect does to memory.
type Kind int

// The kinds of effect.
const (
	Allocate Kind = iota + 1
	Free
	Read
	Write
)

// A Target is the memory that an effect concerns. The zero value is any memory.
type Target struct {
	kind     C.OpfxTargetKind
	position int
}

// Operand is the memory that the op's operand i refers to.
func Operand(i int) Target { return Target{C.OpfxTargetKindOperand, i} }

// Result is the memory that the op's result i refers to.
func Result(i int) Target { return Target{C.OpfxTargetKindResult, i} }

// An Effect is one thing that an op does to memory.
type Effect struct {
	Kind   Kind
	Target Target
}

// Speculatability says whether an op may run where it would not have run.
type Speculatability int

// The answers of a SpeculatabilityProvider.
const (
	NotSpeculatable         Speculatability = C.MlirSpeculatabilityNotSpeculatable
	Speculatable            Speculatability = C.MlirSpeculatabilitySpeculatable
	RecursivelySpeculatable Speculatability = C.MlirSpeculatabilityRecursivelySpeculatable
)

// A Branch is an op that runs at most one of its regions, once.
type Branch struct {
	// With HasCondition, the operand Condition, an i1, chooses the first region if it is true.
	HasCondition bool
	Condition    int
	// The op's results are the operands of the region's terminator.
	Yields bool
}

// ErrUnknown is how a provider says that it does not know. Any other error, or
// a panic, is unknown too, and also fails the run.
var ErrUnknown = errors.New("opfx: unknown")

// An EffectsProvider returns an op's effects; none means that it has none.
//
// Providers of every kind are called from several threads at once. One that
// has a method Close() is closed once: when it is replaced, or with its context.
type EffectsProvider interface {
	Effects(op Operation) ([]Effect, error)
}

// A SpeculatabilityProvider says whether an op is speculatable.
type SpeculatabilityProvider interface {
	Speculatability(op Operation) (Speculatability, error)
}

// A BranchProvider says how an op chooses among its regions.
type BranchProvider interface {
	Branch(op Operation) (Branch, error)
}

// A DeferredEffectsProvider is asked once for each signature. Request copies
// what it needs from the signature and returns the slow part, which runs in a
// goroutine of its own, possibly until after Close.
type DeferredEffectsProvider interface {
	Request(signature Operation) func() ([]Effect, error)
}

// AttachEffects makes p answer for the ops of that name.
func (c *Context) AttachEffects(opName string, p EffectsProvider) error {
	return c.attach(opName, p, func(name C.MlirStringRef, h C.uintptr_t) C.MlirLogicalResult {
		return C.attachEffects(c.raw, name, h)
	})
}

// AttachDeferredEffects makes p answer for the ops of that name.
func (c *Context) AttachDeferredEffects(opName string, p DeferredEffectsProvider) error {
	return c.attach(opName, p, func(name C.MlirStringRef, h C.uintptr_t) C.MlirLogicalResult {
		return C.attachDeferredEffects(c.raw, name, h)
	})
}

// AttachSpeculatability makes p answer for the ops of that name.
func (c *Context) AttachSpeculatability(opName string, p SpeculatabilityProvider) error {
	return c.attach(opName, p, func(name C.MlirStringRef, h C.uintptr_t) C.MlirLogicalResult {
		return C.attachSpeculatability(c.raw, name, h)
	})
}

// AttachBranch makes p answer for the ops of that name.
func (c *Context) AttachBranch(opName string, p BranchProvider) error {
	return c.attach(opName, p, func(name C.MlirStringRef, h C.uintptr_t) C.MlirLogicalResult {
		return C.attachBranch(c.raw, name, h)
	})
}

func (c *Context) attach(
	opName string, provider any, attach func(C.MlirStringRef, C.uintptr_t) C.MlirLogicalResult,
) error {
	name := newRef(opName)
	defer freeRef(name)
	handle := cgo.NewHandle(provider)
	err := c.check(attach(name, C.uintptr_t(handle)).value != 0)
	if err != nil {
		handle.Delete() // A refusal does not run destruct.
	}
	return err
}
