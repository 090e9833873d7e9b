package opfx

// #include "shim.h"
import "C"

import (
	"errors"
	"fmt"
	"log"
	"runtime/cgo"
	"strings"
	"unsafe"
)

// guard turns a panic into an error, since it must not unwind MLIR's frames.
func guard(body func() error) (err error) {
	returned := false
	defer func() {
		if !returned {
			err = fmt.Errorf("panicked: %v", recover())
		}
	}()
	err = body()
	returned = true
	return err
}

// answer runs the body of a callback. Returning with nothing reported would mean
// "no effects", so an error must be told to opfx. That needs the callback's
// thread, which Go keeps for the length of a call from C.
func answer(body func() error) {
	if err := guard(body); errors.Is(err, ErrUnknown) {
		C.opfxAnswerUnknown()
	} else if err != nil {
		message := newRef(err.Error())
		defer freeRef(message)
		C.opfxAnswerFail(message)
	}
}

// raw is null for a value that is no Kind, and opfx then fails the answer.
func (k Kind) raw() C.MlirMemoryEffect {
	switch k {
	case Allocate:
		return C.mlirMemoryEffectsAllocateGet()
	case Free:
		return C.mlirMemoryEffectsFreeGet()
	case Read:
		return C.mlirMemoryEffectsReadGet()
	case Write:
		return C.mlirMemoryEffectsWriteGet()
	}
	return C.MlirMemoryEffect{}
}

// instance returns an instance for the caller to destroy.
func (e Effect) instance(op Operation) (C.MlirMemoryEffectInstance, error) {
	kind, none, memory := e.Kind.raw(), C.MlirAttribute{}, C.mlirSideEffectsDefaultResourceGet()
	switch i := e.Target.position; {
	case e.Target.kind == C.OpfxTargetKindNone:
		return C.mlirMemoryEffectInstanceCreate(kind, none, 0, false, memory), nil
	case e.Target.kind == C.OpfxTargetKindOperand && i >= 0 && i < op.NumOperands():
		on := C.mlirOperationGetOpOperand(op.raw, C.intptr_t(i))
		return C.mlirMemoryEffectInstanceCreateForOpOperand(kind, on, none, 0, false, memory), nil
	case e.Target.kind == C.OpfxTargetKindResult && i >= 0 && i < op.NumResults():
		on := C.mlirOperationGetResult(op.raw, C.intptr_t(i))
		return C.mlirMemoryEffectInstanceCreateForOpResult(kind, on, none, 0, false, memory), nil
	default:
		return C.MlirMemoryEffectInstance{}, fmt.Errorf("the op has no target at position %d", i)
	}
}

//export goEffects
func goEffects(raw C.MlirOperation, callback C.MlirMemoryEffectInstancesCallback,
	data unsafe.Pointer, provider C.uintptr_t) {
	answer(func() error {
		op := Operation{raw}
		effects, err := cgo.Handle(provider).Value().(EffectsProvider).Effects(op)
		if err != nil {
			return err
		}
		for _, effect := range effects {
			instance, err := effect.instance(op)
			if err != nil {
				return err
			}
			C.reportEffect(callback, data, instance)
		}
		return nil
	})
}

//export goSpeculatability
func goSpeculatability(op C.MlirOperation, provider C.uintptr_t) C.MlirSpeculatability {
	result := NotSpeculatable
	answer(func() (err error) {
		p := cgo.Handle(provider).Value().(SpeculatabilityProvider)
		result, err = p.Speculatability(Operation{op})
		return err
	})
	return C.MlirSpeculatability(result)
}

//export goBranch
func goBranch(op C.MlirOperation, callback C.OpfxBranchCallback, data unsafe.Pointer,
	provider C.uintptr_t) {
	answer(func() error {
		branch, err := cgo.Handle(provider).Value().(BranchProvider).Branch(Operation{op})
		if err == nil {
			C.reportBranch(callback, data, C.OpfxBranch{
				size:         C.sizeof_OpfxBranch,
				hasCondition: C.bool(branch.HasCondition),
				condition:    C.intptr_t(branch.Condition),
				yields:       C.bool(branch.Yields),
			})
		}
		return err
	})
}

// finish ends a deferred answer. It may run on any thread, however late.
func finish(pending C.OpfxDeferredAnswer, effects []Effect, err error) {
	if errors.Is(err, ErrUnknown) {
		C.opfxDeferredAnswerCompleteUnknown(pending)
		return
	}
	if err != nil {
		message := newRef(err.Error())
		defer freeRef(message)
		C.opfxDeferredAnswerFail(pending, C.OpfxFailureKindPermanent, message)
		return
	}
	for _, effect := range effects {
		C.opfxDeferredAnswerAddEffect(pending, &C.OpfxEffect{
			size:       C.sizeof_OpfxEffect,
			effect:     effect.Kind.raw(),
			targetKind: effect.Target.kind,
			position:   C.intptr_t(effect.Target.position),
		})
	}
	C.opfxDeferredAnswerComplete(pending)
}

//export goRequest
func goRequest(signature C.MlirOperation, pending C.OpfxDeferredAnswer, provider C.uintptr_t) {
	var work func() ([]Effect, error)
	if err := guard(func() error {
		work = cgo.Handle(provider).Value().(DeferredEffectsProvider).Request(Operation{signature})
		return nil
	}); err != nil {
		finish(pending, nil, err)
		return
	}
	go func() {
		var effects []Effect
		err := guard(func() (err error) {
			effects, err = work()
			return err
		})
		finish(pending, effects, err)
	}()
}

//export goDestruct
func goDestruct(provider C.uintptr_t) {
	handle := cgo.Handle(provider)
	defer handle.Delete()
	if closer, ok := handle.Value().(interface{ Close() }); ok {
		if err := guard(func() error { closer.Close(); return nil }); err != nil {
			log.Print("opfx: closing a provider ", err)
		}
	}
}

//export goWrite
func goWrite(more C.MlirStringRef, text C.uintptr_t) {
	bytes := unsafe.Slice((*byte)(unsafe.Pointer(more.data)), more.length)
	cgo.Handle(text).Value().(*strings.Builder).Write(bytes)
}
