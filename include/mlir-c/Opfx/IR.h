// What a binding needs of MLIR's IR and cannot get from mlir-c/IR.h.
//
// Errors are diagnostics on the context, and a null or failed result.

#ifndef OPFX_MLIR_C_OPFX_IR_H
#define OPFX_MLIR_C_OPFX_IR_H

#include "mlir-c/IR.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Parses `source`, which is text or bytecode and need not end in a zero byte.
/// `sourceName` is the file name in locations. Text is UTF-8, or UTF-16 with a
/// byte-order mark. What this MLIR does not know is kept, for
/// opfxOperationPrint and opfxOperationWriteBytecode to give back. Nesting more
/// than 1,000 deep, which could overflow MLIR's stack, is refused. The module
/// is not verified: call opfxOperationVerify before printing it or running
/// passes on it. Like loading a dialect, this must not race with any other use
/// of the context.
MLIR_CAPI_EXPORTED MlirModule opfxModuleCreateParse(MlirContext context,
                                                    MlirStringRef source,
                                                    MlirStringRef sourceName);

/// The same for the text of one attribute, or of one type.
MLIR_CAPI_EXPORTED MlirAttribute opfxAttributeParse(MlirContext context,
                                                    MlirStringRef text);
MLIR_CAPI_EXPORTED MlirType opfxTypeParse(MlirContext context,
                                          MlirStringRef text);

/// Whether `text` nests more than 1,000 deep. Ask before giving it to one of
/// MLIR's own parsers, such as that of pass pipelines.
MLIR_CAPI_EXPORTED bool opfxTextNestsTooDeep(MlirStringRef text);

/// As mlirOperationPrintWithFlags, which would leave out some of what was kept.
/// `flags` may be null. The form is generic if no other could be read back.
MLIR_CAPI_EXPORTED MlirLogicalResult
opfxOperationPrint(MlirOperation op, MlirOpPrintingFlags flags,
                   MlirStringCallback callback, void *userData);

/// Likewise for mlirOperationWriteBytecode. A negative `version` is the newest.
MLIR_CAPI_EXPORTED MlirLogicalResult
opfxOperationWriteBytecode(MlirOperation op, int64_t version,
                           MlirStringCallback callback, void *userData);

/// Makes the dialects of an mlir-opt dialect plugin available in `context`, and
/// registers its passes, if it has any. Do this before describing their ops.
/// The library stays loaded. Must not race with any other use of the context.
MLIR_CAPI_EXPORTED MlirLogicalResult opfxLoadDialectPlugin(MlirContext context,
                                                           MlirStringRef path);

/// The property or, failing that, the attribute called `name`; or null.
MLIR_CAPI_EXPORTED MlirAttribute
opfxOperationGetAttributeByName(MlirOperation op, MlirStringRef name);

/// A dictionary of the attributes and properties of `op`. Properties that are
/// no dictionary are under the name "<properties>", and an attribute that a
/// property hides is under its name in angle brackets.
MLIR_CAPI_EXPORTED MlirAttribute opfxOperationGetAttributes(MlirOperation op);

/// The OpfxTrait bits of `op`: its own, and those that opfx gave it.
MLIR_CAPI_EXPORTED uint32_t opfxOperationGetTraits(MlirOperation op);

#ifdef __cplusplus
}
#endif

#endif // OPFX_MLIR_C_OPFX_IR_H
