//! Closures as opfx providers, for [`melior`] contexts.
//!
//! A closure is called from MLIR's worker threads, and is dropped when it is replaced or detached,
//! or with its context. If it panics, the op answers unknown and [`run`] returns the message.

mod callbacks;
mod sys;

use melior::{
    Context, StringRef,
    diagnostic::DiagnosticSeverity,
    ir::{Module, OperationRef},
    pass::PassManager,
    utility::{parse_pass_pipeline, register_all_passes},
};
use mlir_sys::MlirLogicalResult;
use std::{fmt, ptr, sync::mpsc};

/// The memory that an effect concerns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Anything,
    Operand(usize),
    Result(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Allocate(Target),
    Free(Target),
    Read(Target),
    Write(Target),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Speculatability {
    NotSpeculatable = 0,
    Speculatable = 1,
    RecursivelySpeculatable = 2,
}

/// An op that runs at most one of its regions, once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Branch {
    /// The position of an `i1` that chooses the first region if it is true.
    pub condition: Option<usize>,
    /// The op's results are the operands of the region's terminator.
    pub yields: bool,
}

/// The errors that MLIR reported, one a line.
#[derive(Debug)]
pub struct Error(String);

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

/// Describes ops by name.
pub trait ContextExt {
    /// `effects` returns an empty vector for no effects, and `None` for unknown.
    fn attach_effects<F>(&self, op_name: &str, effects: F) -> Result<(), Error>
    where
        F: Fn(OperationRef) -> Option<Vec<Effect>> + Send + Sync + 'static;

    fn attach_speculatability<F>(&self, op_name: &str, speculatability: F) -> Result<(), Error>
    where
        F: Fn(OperationRef) -> Speculatability + Send + Sync + 'static;

    /// `branch` returns `None` for unknown.
    fn attach_branch<F>(&self, op_name: &str, branch: F) -> Result<(), Error>
    where
        F: Fn(OperationRef) -> Option<Branch> + Send + Sync + 'static;

    fn detach_effects(&self, op_name: &str) -> Result<(), Error>;

    fn detach_speculatability(&self, op_name: &str) -> Result<(), Error>;
}

impl ContextExt for Context {
    fn attach_effects<F>(&self, op_name: &str, effects: F) -> Result<(), Error>
    where
        F: Fn(OperationRef) -> Option<Vec<Effect>> + Send + Sync + 'static,
    {
        let method: sys::GetEffects = callbacks::get_effects::<F>;
        let interface = sys::opfxMemoryEffectsInterfaceGet();
        // SAFETY: `method` is this interface's, and takes an F.
        unsafe { attach(self, op_name, interface, method, effects) }
    }

    fn attach_speculatability<F>(&self, op_name: &str, speculatability: F) -> Result<(), Error>
    where
        F: Fn(OperationRef) -> Speculatability + Send + Sync + 'static,
    {
        let method: sys::GetSpeculatability = callbacks::get_speculatability::<F>;
        let interface = sys::opfxSpeculatabilityInterfaceGet();
        // SAFETY: `method` is this interface's, and takes an F.
        unsafe { attach(self, op_name, interface, method, speculatability) }
    }

    fn attach_branch<F>(&self, op_name: &str, branch: F) -> Result<(), Error>
    where
        F: Fn(OperationRef) -> Option<Branch> + Send + Sync + 'static,
    {
        let method: sys::GetBranch = callbacks::get_branch::<F>;
        // SAFETY: `method` is this interface's, and takes an F.
        unsafe { attach(self, op_name, sys::opfxBranchInterfaceGet(), method, branch) }
    }

    fn detach_effects(&self, op_name: &str) -> Result<(), Error> {
        detach(self, op_name, sys::opfxMemoryEffectsInterfaceGet())
    }

    fn detach_speculatability(&self, op_name: &str) -> Result<(), Error> {
        detach(self, op_name, sys::opfxSpeculatabilityInterfaceGet())
    }
}

/// Runs a pipeline of MLIR's and opfx's passes, such as `builtin.module(cse,opfx-optimize)`.
///
/// melior's own `PassManager::run` obeys providers too, but cannot tell that one failed.
pub fn run(module: &mut Module, pipeline: &str) -> Result<(), Error> {
    register_all_passes();
    sys::opfxRegisterPasses();
    let context = module.context();
    // SAFETY: a module cannot outlive its context.
    let context = unsafe { context.to_ref() };
    let passes = PassManager::new(context);
    parse_pass_pipeline(passes.as_operation_pass_manager(), pipeline)
        .map_err(|error| Error(error.to_string()))?;
    // SAFETY: both are alive, and the module is borrowed exclusively.
    checked(context, || unsafe {
        sys::opfxPassManagerRunOnOp(passes.to_raw(), module.as_operation().to_raw(), true)
    })
}

/// Makes `call`, and on failure returns the errors that it emitted.
fn checked(context: &Context, call: impl FnOnce() -> MlirLogicalResult) -> Result<(), Error> {
    let (sender, errors) = mpsc::channel();
    let handler = context.attach_diagnostic_handler(move |diagnostic| {
        matches!(diagnostic.severity(), DiagnosticSeverity::Error)
            && (sender.send(format!("{}: {diagnostic}", diagnostic.location()))).is_ok()
    });
    let result = call();
    context.detach_diagnostic_handler(handler);
    match result.value {
        0 => Err(Error(Vec::from_iter(errors.try_iter()).join("\n"))),
        _ => Ok(()),
    }
}

/// # Safety
///
/// `method` must have the C type of the one method of `interface`, with an F as its user data.
unsafe fn attach<Method, F>(
    context: &Context,
    op_name: &str,
    interface: sys::Interface,
    method: Method,
    closure: F,
) -> Result<(), Error> {
    let closure = Box::into_raw(Box::new(closure));
    let provider = sys::Provider {
        construct: None,
        destruct: callbacks::destruct::<F>,
        method,
        user_data: closure.cast(),
    };
    let name = StringRef::new(op_name).to_raw();
    let provider = ptr::from_ref(&provider).cast();
    // SAFETY: opfx copies the name and the provider.
    checked(context, || unsafe {
        sys::opfxAttach(context.to_raw(), name, interface, provider, ptr::null())
    })
    // SAFETY: a refusal does not run `destruct`, so the box is still ours.
    .inspect_err(|_| drop(unsafe { Box::from_raw(closure) }))
}

fn detach(context: &Context, op_name: &str, interface: sys::Interface) -> Result<(), Error> {
    let name = StringRef::new(op_name).to_raw();
    // SAFETY: the context and the name are alive.
    checked(context, || unsafe {
        sys::opfxDetach(context.to_raw(), name, interface)
    })
}
