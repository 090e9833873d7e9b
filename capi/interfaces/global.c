#include "mlir-c/Opfx/Global.h"

#include "interfaces/conventions.h"
#include "interfaces/layout.h"
#include "interfaces/list.h"

static const char *check_global(MlirOperation op, void *part) {
  OpfxGlobal *global = part;
  if (mlirOperationGetNumRegions(op) &&
      mlirRegionGetFirstBlock(mlirOperationGetRegion(op, 0)).ptr)
    global->isExternal = false;
  global->isPrivate |= has_private_visibility(op);
  return symbol_name_of(op).data ? NULL
                                 : "a global, but the op has no `sym_name`";
}

#define ANSWER OpfxGlobal
static const OpfxField fields[] = {FIELD(isConstant, Bool),
                                   FIELD(isExternal, Bool),
                                   FIELD(isPrivate, Bool), FIELD(type, Type)};

const struct descriptor global_interface = {
    INTERFACE(GLOBAL, Global, getGlobal),
    .interface.implied_traits = OpfxTraitIsolated | OpfxTraitSymbol,
    .topic = "global",
    .two_parts = "two globals",
    .layout = LAYOUT(OpfxGlobal, fields),
    .check = check_global};

EXPORT_INTERFACE(Global, global_interface)
EXPORT_QUERY(Global)
