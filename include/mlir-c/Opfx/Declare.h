// Describing ops in the .opfx format, one line each, with no callback.
//
// A text applies whole or not at all. Each mistake in it is an error diagnostic
// on the context, at its file, line and column. The message is complete in
// itself: after its first line come the source line, a caret and a hint. So a
// handler prints the location and the message, and need not open the file.
//
// Threads: as for attaching; see mlir-c/Opfx/Registry.h.

#ifndef OPFX_MLIR_C_OPFX_DECLARE_H
#define OPFX_MLIR_C_OPFX_DECLARE_H

#include "mlir-c/IR.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Applies the declarations in `text`, which is at most 64 MiB of UTF-8, or of
/// UTF-16 with a byte-order mark. `sourceName` stands for its file in messages,
/// and may be empty. Neither is needed after this returns.
MLIR_CAPI_EXPORTED MlirLogicalResult opfxDeclare(MlirContext context,
                                                 MlirStringRef text,
                                                 MlirStringRef sourceName);

/// Applies the file at `path`: declarations or a shared library, told apart by
/// their contents. A library stays loaded for the rest of the process, and must
/// export this function, which is called once for each opfxLoad:
///
///   MlirLogicalResult opfxInit(MlirContext context);
///
/// If there is no such file, `path` may name a bundled description: "fir" or
/// "triton".
MLIR_CAPI_EXPORTED MlirLogicalResult opfxLoad(MlirContext context,
                                              MlirStringRef path);

/// For a tool like mlir-opt, whose plugin calls it: registers the pass
/// opfx-attach{file=A,B}, which loads each file before its pipeline starts and
/// verifies the op that it runs on. If a file is refused, the reasons go to
/// standard error and the pipeline fails. opfxPassManagerRunOnOp refuses the
/// pass, as it does any attaching. Calling this again does nothing.
MLIR_CAPI_EXPORTED void opfxRegisterAttachPass(void);

#ifdef __cplusplus
}
#endif

#endif // OPFX_MLIR_C_OPFX_DECLARE_H
