//! The functions that opfx calls. No panic leaves them.

use crate::{Branch, Effect, Speculatability, Target, sys};
use melior::{
    StringRef,
    ir::{OperationRef, ValueLike, operation::OperationLike},
};
use mlir_sys::{MlirAttribute, MlirOperation};
use std::{
    ffi::{c_uint, c_void},
    panic::{AssertUnwindSafe, catch_unwind},
    ptr,
};

/// Runs `body`. Returning from a callback with nothing reported would mean "no effects", so a
/// panic must be told to opfx, which then answers unknown.
fn guard<T>(body: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(body))
        .map_err(|payload| {
            let reason = (payload.downcast_ref::<&str>().copied())
                .or_else(|| payload.downcast_ref::<String>().map(String::as_str));
            let message = format!("panicked: {}", reason.unwrap_or("no message"));
            // SAFETY: opfx copies the message.
            unsafe { sys::opfxAnswerFail(StringRef::new(&message).to_raw()) }
        })
        .ok()
}

/// The caller destroys the instance. Panics if `op` lacks the target.
fn instance(op: OperationRef, effect: Effect) -> sys::Instance {
    let (kind, target) = match effect {
        Effect::Allocate(target) => (sys::mlirMemoryEffectsAllocateGet(), target),
        Effect::Free(target) => (sys::mlirMemoryEffectsFreeGet(), target),
        Effect::Read(target) => (sys::mlirMemoryEffectsReadGet(), target),
        Effect::Write(target) => (sys::mlirMemoryEffectsWriteGet(), target),
    };
    let none = MlirAttribute { ptr: ptr::null() };
    let memory = sys::mlirSideEffectsDefaultResourceGet();
    // SAFETY: `op` is alive, and positions are checked before they are used.
    unsafe {
        match target {
            Target::Anything => sys::mlirMemoryEffectInstanceCreate(kind, none, 0, false, memory),
            Target::Operand(i) => {
                assert!(i < op.operand_count(), "the op has no operand {i}");
                let on = sys::mlirOperationGetOpOperand(op.to_raw(), i as isize);
                sys::mlirMemoryEffectInstanceCreateForOpOperand(kind, on, none, 0, false, memory)
            }
            Target::Result(i) => {
                let on = op.result(i).expect("the op has no such result").to_raw();
                sys::mlirMemoryEffectInstanceCreateForOpResult(kind, on, none, 0, false, memory)
            }
        }
    }
}

pub unsafe extern "C" fn get_effects<F: Fn(OperationRef) -> Option<Vec<Effect>>>(
    op: MlirOperation,
    report: sys::Report,
    report_data: *mut c_void,
    closure: *mut c_void,
) {
    // SAFETY: `closure` is the boxed F until `destruct`, and `op` lasts for this call.
    let (closure, op) = unsafe { (&*closure.cast::<F>(), OperationRef::from_raw(op)) };
    guard(|| {
        let Some(effects) = closure(op) else {
            return sys::opfxAnswerUnknown();
        };
        for effect in effects {
            let mut instance = instance(op, effect);
            // SAFETY: `report` copies the instance, which stays ours.
            unsafe {
                report(1, &mut instance, report_data);
                sys::mlirMemoryEffectInstanceDestroy(instance);
            }
        }
    });
}

pub unsafe extern "C" fn get_speculatability<F: Fn(OperationRef) -> Speculatability>(
    op: MlirOperation,
    closure: *mut c_void,
) -> c_uint {
    // SAFETY: as in `get_effects`.
    let (closure, op) = unsafe { (&*closure.cast::<F>(), OperationRef::from_raw(op)) };
    guard(|| closure(op)).unwrap_or(Speculatability::NotSpeculatable) as c_uint
}

pub unsafe extern "C" fn get_branch<F: Fn(OperationRef) -> Option<Branch>>(
    op: MlirOperation,
    report: sys::ReportBranch,
    report_data: *mut c_void,
    closure: *mut c_void,
) {
    // SAFETY: as in `get_effects`.
    let (closure, op) = unsafe { (&*closure.cast::<F>(), OperationRef::from_raw(op)) };
    guard(|| {
        let Some(branch) = closure(op) else {
            return sys::opfxAnswerUnknown();
        };
        let raw = sys::Branch {
            size: size_of::<sys::Branch>(),
            is_exhaustive: false,
            has_condition: branch.condition.is_some(),
            condition: branch.condition.unwrap_or(0) as isize,
            yields: branch.yields,
            is_variadic: false,
        };
        // SAFETY: `report` checks and copies the answer.
        unsafe { report(&raw, report_data) }
    });
}

pub unsafe extern "C" fn destruct<F>(closure: *mut c_void) {
    // SAFETY: opfx calls this once, and nothing else afterwards.
    let closure = unsafe { Box::from_raw(closure.cast::<F>()) };
    // There is no query to fail, and the panic hook has printed the message.
    let _ = catch_unwind(AssertUnwindSafe(|| drop(closure)));
}
