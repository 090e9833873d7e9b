//! The part of opfx's C API that this crate uses. MLIR's own part comes from mlir-sys.

use mlir_sys::{
    MlirAttribute, MlirContext, MlirLogicalResult, MlirOpOperand, MlirOperation, MlirPassManager,
    MlirStringRef, MlirValue,
};
use std::ffi::{c_int, c_uint, c_void};

macro_rules! handles {
    ($($name:ident),*) => {$(
        #[repr(C)]
        #[derive(Clone, Copy)]
        pub struct $name(*const c_void);
    )*};
}

handles!(MemoryEffect, Instance, Resource, Interface);

pub type Report = unsafe extern "C" fn(isize, *mut Instance, *mut c_void);
pub type GetEffects = unsafe extern "C" fn(MlirOperation, Report, *mut c_void, *mut c_void);
pub type GetSpeculatability = unsafe extern "C" fn(MlirOperation, *mut c_void) -> c_uint;
pub type ReportBranch = unsafe extern "C" fn(*const Branch, *mut c_void);
pub type GetBranch = unsafe extern "C" fn(MlirOperation, ReportBranch, *mut c_void, *mut c_void);

#[repr(C)]
pub struct Branch {
    pub size: usize,
    pub is_exhaustive: bool,
    pub has_condition: bool,
    pub condition: isize,
    pub yields: bool,
    pub is_variadic: bool,
}

/// The shape of every provider with one method.
#[repr(C)]
pub struct Provider<Method> {
    pub construct: Option<unsafe extern "C" fn(*mut c_void)>,
    pub destruct: unsafe extern "C" fn(*mut c_void),
    pub method: Method,
    pub user_data: *mut c_void,
}

unsafe extern "C" {
    pub safe fn mlirMemoryEffectsAllocateGet() -> MemoryEffect;
    pub safe fn mlirMemoryEffectsFreeGet() -> MemoryEffect;
    pub safe fn mlirMemoryEffectsReadGet() -> MemoryEffect;
    pub safe fn mlirMemoryEffectsWriteGet() -> MemoryEffect;
    pub safe fn mlirSideEffectsDefaultResourceGet() -> Resource;
    pub fn mlirOperationGetOpOperand(op: MlirOperation, position: isize) -> MlirOpOperand;
    pub fn mlirMemoryEffectInstanceCreate(
        effect: MemoryEffect,
        parameters: MlirAttribute,
        stage: c_int,
        on_full_region: bool,
        resource: Resource,
    ) -> Instance;
    pub fn mlirMemoryEffectInstanceCreateForOpOperand(
        effect: MemoryEffect,
        operand: MlirOpOperand,
        parameters: MlirAttribute,
        stage: c_int,
        on_full_region: bool,
        resource: Resource,
    ) -> Instance;
    pub fn mlirMemoryEffectInstanceCreateForOpResult(
        effect: MemoryEffect,
        result: MlirValue,
        parameters: MlirAttribute,
        stage: c_int,
        on_full_region: bool,
        resource: Resource,
    ) -> Instance;
    pub fn mlirMemoryEffectInstanceDestroy(instance: Instance);

    pub safe fn opfxMemoryEffectsInterfaceGet() -> Interface;
    pub safe fn opfxSpeculatabilityInterfaceGet() -> Interface;
    pub safe fn opfxBranchInterfaceGet() -> Interface;
    pub fn opfxAttach(
        context: MlirContext,
        op_name: MlirStringRef,
        interface: Interface,
        provider: *const c_void,
        options: *const c_void,
    ) -> MlirLogicalResult;
    pub fn opfxDetach(
        context: MlirContext,
        op_name: MlirStringRef,
        interface: Interface,
    ) -> MlirLogicalResult;
    pub safe fn opfxAnswerUnknown();
    pub fn opfxAnswerFail(message: MlirStringRef);
    pub safe fn opfxRegisterPasses();
    pub fn opfxPassManagerRunOnOp(
        passes: MlirPassManager,
        op: MlirOperation,
        verify: bool,
    ) -> MlirLogicalResult;
}
