#include "registry/run.h"

#include "mlir-c/Opfx/Run.h"
#include "registry/frame.h"
#include "registry/state.h"

bool run_begin(struct run *run, MlirContext context) {
  if (!context_fits(context))
    return false;
  // A context that has no registry has no provider to fail or to protect.
  *run = (struct run){registry_of(context), 0};
  if (run->registry) {
    run->registry->users++;
    run->failures_before = run->registry->failures;
  }
  return true;
}

bool run_end(struct run *run) {
  if (!run->registry)
    return true;
  bool clean = run->registry->failures == run->failures_before;
  run->registry->users--;
  return clean;
}

bool run_begin_passes(struct run *run, MlirOperation op) {
  MlirContext context = context_of(op);
  if (!context_fits(context))
    return false;
  if (frame_current()) {
    emit_error(mlirOperationGetLocation(op),
               "cannot run passes from a provider's callback");
    return false;
  }
  // With a registry in place, a pass that tries to attach is refused.
  bridge_context_prepare(context);
  if (registry_get(context))
    return run_begin(run, context);
  emit_error(mlirOperationGetLocation(op), "out of memory");
  return false;
}

void opfxContextSetInterruptFlag(MlirContext context,
                                 const volatile int *flag) {
  if (!context_fits(context))
    return;
  bridge_context_prepare(context);
  struct registry *registry = registry_get(context);
  if (registry)
    registry->interrupt_flag = flag;
}

const volatile int *interrupt_flag_of(MlirContext context) {
  static const int never;
  const struct registry *registry = registry_of(context);
  const volatile int *flag = registry ? registry->interrupt_flag : NULL;
  return flag ? flag : &never;
}
