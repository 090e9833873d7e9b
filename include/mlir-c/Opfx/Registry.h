// Attaching providers and traits to op names.
//
// An interface is a named list of methods. A provider is a struct
// {construct, destruct, methods..., userData} that implements one for one op
// name in one context. The op may belong to a C++ dialect, to an IRDL dialect
// or to one that MLIR has never heard of, and may be parsed already or not yet.
//
// Threads: like loading a dialect, the functions that change a context must not
// race with any other use of it. They are refused inside a provider's callback
// and during a run that opfx started.
//
// Lifetime: `construct` runs once, before a successful attach returns.
// `destruct` runs once, on the thread that replaces or detaches the provider or
// destroys the context. It must not use the context, which may be half gone.
//
// Errors: a refusal is an error diagnostic on the context and a failed result.
// It changes nothing and runs neither `construct` nor `destruct`.

#ifndef OPFX_MLIR_C_OPFX_REGISTRY_H
#define OPFX_MLIR_C_OPFX_REGISTRY_H

#include "mlir-c/IR.h"
#include "mlir-c/Interfaces.h"

#ifdef __cplusplus
extern "C" {
#endif

/// The version of the library, such as "0.1.0".
MLIR_CAPI_EXPORTED MlirStringRef opfxVersionGet(void);

//===----------------------------------------------------------------------===//
// Interfaces
//===----------------------------------------------------------------------===//

/// Identifies an interface. Lasts as long as the process.
typedef struct OpfxInterface {
  const void *ptr;
} OpfxInterface;

MLIR_CAPI_EXPORTED OpfxInterface opfxMemoryEffectsInterfaceGet(void);
MLIR_CAPI_EXPORTED OpfxInterface opfxSpeculatabilityInterfaceGet(void);

MLIR_CAPI_EXPORTED MlirStringRef opfxInterfaceGetName(OpfxInterface iface);

/// Whether a provider or a native model answers `iface` for `op`.
MLIR_CAPI_EXPORTED bool opfxOperationHasInterface(MlirOperation op,
                                                  OpfxInterface iface);

//===----------------------------------------------------------------------===//
// Providers
//===----------------------------------------------------------------------===//

/// Zero the struct, set `size`, then set the fields that you need. A null
/// pointer in its place means all defaults.
typedef struct OpfxAttachOptions {
  /// sizeof(OpfxAttachOptions), so that the struct can grow.
  size_t size;
  /// Where the answers come from, for listings and messages. Copied.
  MlirStringRef source;
  /// Replaces the op's native model, if it has one, instead of being refused.
  bool overrideNative;
  /// Asks the provider once for each signature; see Cache.h. For the built-in
  /// interfaces only. The fields below need it.
  bool cache;
  /// If not null, the signature has only these attributes and properties, and
  /// the types. Copied.
  const MlirStringRef *keyAttributes;
  intptr_t numKeyAttributes;
  /// How many signatures are kept; zero for 65,536. Others are asked each time.
  intptr_t cacheLimit;
  /// An answer that takes longer is a failure. Zero for the default: 30 for a
  /// deferred provider, and otherwise infinity.
  double timeoutSeconds;
  /// If not null, a thread calls this with the provider's `userData` before it
  /// waits for an answer, and then every 50 ms. True fails its query, with no
  /// diagnostic, and is not remembered.
  bool (*isInterrupted)(void *userData);
} OpfxAttachOptions;

/// Makes `provider` answer `iface` for the ops named `opName`, replacing an
/// earlier provider. It points to the interface's struct of callbacks, which is
/// copied. `construct` runs before this returns.
MLIR_CAPI_EXPORTED MlirLogicalResult
opfxAttach(MlirContext context, MlirStringRef opName, OpfxInterface iface,
           const void *provider, const OpfxAttachOptions *options);

/// opfxAttach, with the struct's type checked.
MLIR_CAPI_EXPORTED MlirLogicalResult
opfxMemoryEffectsAttach(MlirContext context, MlirStringRef opName,
                        MlirMemoryEffectsOpInterfaceCallbacks callbacks,
                        const OpfxAttachOptions *options);

/// opfxAttach, with the struct's type checked.
MLIR_CAPI_EXPORTED MlirLogicalResult opfxSpeculatabilityAttach(
    MlirContext context, MlirStringRef opName,
    MlirConditionallySpeculatableOpInterfaceCallbacks callbacks,
    const OpfxAttachOptions *options);

/// Removes the provider and runs its `destruct`. The op answers as it did
/// before: natively, or unknown. Refused if nothing is attached.
MLIR_CAPI_EXPORTED MlirLogicalResult opfxDetach(MlirContext context,
                                                MlirStringRef opName,
                                                OpfxInterface iface);

typedef struct OpfxProviderInfo {
  /// The size of this struct in the library that filled it.
  size_t size;
  MlirStringRef opName;
  OpfxInterface iface;
  /// From the options of the attach; may be empty.
  MlirStringRef source;
  /// Whether it hides a native model.
  bool overridesNative;
} OpfxProviderInfo;

/// `info` lasts until this returns.
typedef void (*OpfxProviderCallback)(const OpfxProviderInfo *info,
                                     void *userData);

/// Lists what is attached, op by op in the order in which they were first
/// described. Attaching from `callback` is refused.
MLIR_CAPI_EXPORTED void
opfxContextForEachProvider(MlirContext context, OpfxProviderCallback callback,
                           void *userData);

//===----------------------------------------------------------------------===//
// Traits
//===----------------------------------------------------------------------===//

/// Bits of a set of traits.
typedef enum OpfxTrait {
  /// The op also has the effects of its nested ops. Its regions run one at a
  /// time, any number of times, before it ends. Unless a provider says more, it
  /// has no effects of its own.
  OpfxTraitRecursive = 1,
  /// It ends a block.
  OpfxTraitTerminator = 2,
  /// Its regions use no value from outside.
  OpfxTraitIsolated = 4,
  /// Its regions are graph regions.
  OpfxTraitGraph = 8,
  /// Its blocks need no terminator, and yet run in order.
  OpfxTraitNoTerminator = 16,
  /// It is a symbol, named by its `sym_name`.
  OpfxTraitSymbol = 32,
  /// The symbols in its one block are looked up there.
  OpfxTraitSymbolTable = 64,
  /// Its operands may be in any order.
  OpfxTraitCommutative = 128,
  /// The values that are defined directly in it are affine symbols.
  OpfxTraitAffineScope = 256,
} OpfxTrait;

/// Makes `traits`, a set of OpfxTrait bits, the traits of the ops named
/// `opName`. An op of a C++ dialect can be given only those that it has.
MLIR_CAPI_EXPORTED MlirLogicalResult opfxTraitsSet(MlirContext context,
                                                   MlirStringRef opName,
                                                   uint32_t traits);

/// The traits that opfx gave to the ops named `opName`, with those that their
/// providers imply.
MLIR_CAPI_EXPORTED uint32_t opfxTraitsGet(MlirContext context,
                                          MlirStringRef opName);

//===----------------------------------------------------------------------===//
// IRDL
//===----------------------------------------------------------------------===//

/// Loads the dialects that `module` defines into its context. Do this before
/// describing their ops: a dialect whose name is taken is refused. The module
/// stays the caller's.
MLIR_CAPI_EXPORTED MlirLogicalResult opfxLoadIRDL(MlirModule module);

#ifdef __cplusplus
}
#endif

#endif // OPFX_MLIR_C_OPFX_REGISTRY_H
