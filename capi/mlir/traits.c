// Upstream's dynamic traits. A handle points to a constant OpfxTrait.

#include "mlir-c/ExtensibleDialect.h"

#include "registry/registry.h"

#define DYNAMIC_TRAIT(Name, bit)                                               \
  MlirDynamicOpTrait mlirDynamicOpTrait##Name##Create(void) {                  \
    static const OpfxTrait trait = bit;                                        \
    return (MlirDynamicOpTrait){(void *)&trait};                               \
  }

DYNAMIC_TRAIT(IsTerminator, OpfxTraitTerminator)
DYNAMIC_TRAIT(IsIsolatedFromAbove, OpfxTraitIsolated)
DYNAMIC_TRAIT(NoTerminator, OpfxTraitNoTerminator)
DYNAMIC_TRAIT(RecursiveMemoryEffects, OpfxTraitRecursive)

void mlirDynamicOpTraitDestroy(MlirDynamicOpTrait dynamicOpTrait) {}

bool mlirDynamicOpTraitAttach(MlirDynamicOpTrait dynamicOpTrait,
                              MlirStringRef opName, MlirContext context) {
  if (!registry_may_change(context))
    return false;
  const OpfxTrait *trait = dynamicOpTrait.ptr;
  if (!trait) {
    emit_error(mlirLocationUnknownGet(context),
               "cannot attach to '%.*s': the trait is null", STR_ARG(opName));
    return false;
  }
  uint32_t given = opfxTraitsGet(context, opName);
  return !(given & *trait) && mlirLogicalResultIsSuccess(opfxTraitsSet(
                                  context, opName, given | *trait));
}
