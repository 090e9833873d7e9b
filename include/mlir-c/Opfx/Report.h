// What opfx believes about some IR, why its passes leave an op where it is, and
// which descriptions look wrong.
//
// A report verifies `op`, then asks the analysis that the passes use. It never
// changes the IR. It fails, with an error emitted, if the IR is invalid, a
// provider fails or memory runs out; discard what the callback got by then. It
// is refused from a provider's callback.
//
// Callbacks run on the calling thread, and must not change the IR. What they
// are given lasts until they return. Names of reasons and findings are stable;
// all other text is for people, and may change.

#ifndef OPFX_MLIR_C_OPFX_REPORT_H
#define OPFX_MLIR_C_OPFX_REPORT_H

#include "mlir-c/IR.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum OpfxLoweringOutcome {
  /// What was written is the lowered module.
  OpfxLoweringOutcomeLowered = 0,
  /// This module does not lower, and what was written says why.
  OpfxLoweringOutcomeRefused = 1,
  /// The report is to fail, with what was written as its error.
  OpfxLoweringOutcomeFailed = 2,
} OpfxLoweringOutcome;

/// Lowers a module in generic form to ops that opfx knows, and gives the text
/// or bytecode to `write`, in any number of parts. The functions must keep
/// their names. After a refusal it is called with fewer of them. It must not
/// attach or detach providers.
typedef OpfxLoweringOutcome (*OpfxLowering)(MlirStringRef module,
                                            MlirStringCallback write,
                                            void *writeData, void *userData);

/// Zero it, then set `size` to its sizeof. Null stands for all zero.
typedef struct OpfxReportOptions {
  size_t size;
  /// The text that the IR was parsed from, in UTF-8, and its name in locations.
  /// With them, values are called what the text calls them.
  MlirStringRef source, sourceName;
  /// For opfxReportExplain: only the ops on this line, and what becomes of each
  /// of them, also if it goes or has no reason to. An op is on the line of its
  /// location, and on the one where `source` has it.
  intptr_t line;
  /// For opfxReportGraph: only the function with this name.
  MlirStringRef function;
  /// For opfxReportGraph: at most this many nodes.
  intptr_t maxNodes;
  /// With `line`: only that line of this file, whose folders may be left out.
  MlirStringRef file;
  /// For opfxReportCheck: each distinct use of a described op is put in a
  /// function, lowered, and held against its description. For
  /// opfxReportTemplate: the same drafts the effects of undescribed ops. The
  /// result is parsed, which must not race with any other use of the context.
  OpfxLowering lowering;
  void *loweringData;
} OpfxReportOptions;

/// A location, with the first file position in it. If it has none, `file` is
/// empty and the numbers are zero.
typedef struct OpfxPlace {
  MlirLocation location;
  MlirStringRef file;
  intptr_t line, column;
} OpfxPlace;

//===----------------------------------------------------------------------===//
// Showing a place
//===----------------------------------------------------------------------===//

typedef void (*OpfxPlaceCallback)(const OpfxPlace *, void *userData);

/// Gives the place of `location`; for a call site, that of the callee and then
/// those of its callers. Leaves out what has no file position.
MLIR_CAPI_EXPORTED void opfxLocationWalkPlaces(MlirLocation location,
                                               OpfxPlaceCallback callback,
                                               void *userData);

/// Gives, in one call, the text in which lines and columns count: `bytes` as
/// UTF-8, with no byte-order mark. Bytecode stays as it is. Fails, with no
/// diagnostic, where opfxModuleCreateParse would refuse the encoding.
MLIR_CAPI_EXPORTED MlirLogicalResult opfxSourceDecode(
    MlirStringRef bytes, MlirStringCallback callback, void *userData);

/// Prints `line` in printable UTF-8, a line break, and a caret under `column`,
/// which counts bytes from 1. A long line is cut around the caret.
MLIR_CAPI_EXPORTED void opfxSourcePrintExcerpt(MlirStringRef line,
                                               intptr_t column,
                                               MlirStringCallback callback,
                                               void *userData);

//===----------------------------------------------------------------------===//
// Effects
//===----------------------------------------------------------------------===//

/// A phrase, and the number of ops that it is true of.
typedef struct OpfxTally {
  MlirStringRef text;
  intptr_t count;
} OpfxTally;

/// The answers of all ops of one name.
typedef struct OpfxOpSummary {
  MlirStringRef opName;
  intptr_t count;
  /// Such as "load operand 0", "write io", "none" and "unknown".
  intptr_t numEffects;
  const OpfxTally *effects;
  /// "yes", "no", "recursively", or "sometimes" if the ops differ.
  MlirStringRef speculatable;
  /// Such as "native", "my.opfx:12", a provider's source, and "unknown".
  intptr_t numSources;
  const OpfxTally *sources;
} OpfxOpSummary;

typedef void (*OpfxOpSummaryCallback)(const OpfxOpSummary *, void *userData);

/// Summarises each op name in `op`, in alphabetical order.
MLIR_CAPI_EXPORTED MlirLogicalResult
opfxReportEffects(MlirOperation op, const OpfxReportOptions *options,
                  OpfxOpSummaryCallback callback, void *userData);

/// Prints declarations to start from, commented out, for the ops that nothing
/// describes. Those that block the most come first.
MLIR_CAPI_EXPORTED MlirLogicalResult
opfxReportTemplate(MlirOperation op, const OpfxReportOptions *options,
                   MlirStringCallback callback, void *userData);

//===----------------------------------------------------------------------===//
// Remarks and findings
//===----------------------------------------------------------------------===//

typedef struct OpfxNote {
  OpfxPlace place;
  /// Empty if the note is not at an op.
  MlirStringRef opName;
  MlirStringRef message;
} OpfxNote;

typedef struct OpfxRemark {
  /// The reason or the finding, such as "use-after-free".
  MlirStringRef name;
  OpfxPlace place;
  MlirStringRef opName, message;
  /// If another op is to blame, the first is at that op.
  intptr_t numNotes;
  const OpfxNote *notes;
  /// How many ops "checked" or "not-checked" stands for; otherwise 1.
  intptr_t numOps;
} OpfxRemark;

typedef void (*OpfxRemarkCallback)(const OpfxRemark *, void *userData);

/// Runs opfx-optimize on a copy, and says why each op is left that might have
/// gone or moved.
MLIR_CAPI_EXPORTED MlirLogicalResult
opfxReportExplain(MlirOperation op, const OpfxReportOptions *options,
                  OpfxRemarkCallback callback, void *userData);

/// Reports what looks wrong in the descriptions of the ops, and each buffer
/// that is certain to be used or freed after its free. An op that does not fit
/// its declared signature is a finding here, and a finding is no failure. With
/// a lowering, the remarks "checked" and "not-checked", which are no findings,
/// account for each op whose description claims anything.
MLIR_CAPI_EXPORTED MlirLogicalResult
opfxReportCheck(MlirOperation op, const OpfxReportOptions *options,
                OpfxRemarkCallback callback, void *userData);

/// Makes the pass opfx-check known to MLIR's pipeline parser. It emits each
/// finding of opfxReportCheck as an error, and then fails.
MLIR_CAPI_EXPORTED void opfxRegisterCheckPass(void);

//===----------------------------------------------------------------------===//
// Dependences
//===----------------------------------------------------------------------===//

/// A region that holds a node, at any depth.
typedef struct OpfxGraphRegion {
  /// An earlier region, or -1.
  intptr_t parent;
  /// Of the region's op.
  OpfxPlace place;
  MlirStringRef label;
} OpfxGraphRegion;

/// An op with effects of its own.
typedef struct OpfxGraphNode {
  /// A region, or -1.
  intptr_t region;
  OpfxPlace place;
  MlirStringRef opName, effects;
  bool isUnknown, isSync;
} OpfxGraphNode;

typedef enum OpfxDependence {
  OpfxDependenceReadAfterWrite = 0,
  OpfxDependenceWriteAfterRead = 1,
  OpfxDependenceWriteAfterWrite = 2,
  OpfxDependenceBarrier = 3,
} OpfxDependence;

/// The node `target` must stay after the node `source`.
typedef struct OpfxGraphEdge {
  intptr_t source, target;
  OpfxDependence kind;
  /// Whether `target` is in a later iteration of a loop.
  bool carried;
  /// The buffer or resource; may be empty.
  MlirStringRef label;
} OpfxGraphEdge;

typedef struct OpfxGraph {
  intptr_t numRegions, numNodes, numEdges;
  const OpfxGraphRegion *regions;
  const OpfxGraphNode *nodes;
  /// None follows from the others.
  const OpfxGraphEdge *edges;
  /// The nodes past `maxNodes`.
  intptr_t numOmitted;
} OpfxGraph;

typedef void (*OpfxGraphCallback)(const OpfxGraph *, void *userData);

/// Calls back once. Fails if a function is asked for and there is none of that
/// name.
MLIR_CAPI_EXPORTED MlirLogicalResult
opfxReportGraph(MlirOperation op, const OpfxReportOptions *options,
                OpfxGraphCallback callback, void *userData);

#ifdef __cplusplus
}
#endif

#endif // OPFX_MLIR_C_OPFX_REPORT_H
