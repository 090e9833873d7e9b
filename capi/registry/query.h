// Asking the built-in interfaces, for described and native ops alike.
//
// Answers are checked, then streamed, so that nothing is allocated. Whatever a
// sink received must be discarded unless the result is ANSWER_KNOWN.

#ifndef OPFX_REGISTRY_QUERY_H
#define OPFX_REGISTRY_QUERY_H

#include "mlir-c/Opfx/Access.h"
#include "mlir-c/Opfx/Aliasing.h"
#include "mlir-c/Opfx/Sync.h"
#include "registry/frame.h"

/// Everything about the op's own effects, asking its effects, access and
/// synchronisation providers once each.
///
/// `on_effect` gets the union of the first two. The reading and writing of all
/// memory that `sync->maxScope` implies is left to the caller. `on_access`
/// (which may be null) gets an exact access. `*sync` is always set. An op that
/// has only the recursive trait is known, with no effects.
enum answer query_own_effects(MlirOperation op, effect_sink on_effect,
                              OpfxAccessCallback on_access, void *user,
                              OpfxSync *sync);

/// The same, given the op's entry.
enum answer entry_own_effects(MlirOperation op, const struct entry *entry,
                              effect_sink on_effect,
                              OpfxAccessCallback on_access, void *user,
                              OpfxSync *sync);

/// The op's own effects, those of synchronisation included.
enum answer query_effects(MlirOperation op, effect_sink sink, void *user);

/// Reports an effect on anything.
void report_untargeted(enum effect_kind kind, effect_sink sink, void *user);

/// Reports a read and a write of anything, if `sync` synchronises.
void report_sync_effects(const OpfxSync *sync, effect_sink sink, void *user);

/// Reports a read, a write and a free of anything.
void report_unknown_effects(effect_sink sink, void *user);

/// What the provider or MLIR's model says, without opfx's corrections. Always
/// sets `*result`.
enum answer query_speculatability(MlirOperation op,
                                  MlirSpeculatability *result);

/// `callback` is called for an exact access only.
enum answer query_access(MlirOperation op, OpfxAccessCallback callback,
                         void *user);

/// ANSWER_ABSENT: no view or capture was described. Worse than that: the op may
/// capture any operand, and any result may be a view of anything.
enum answer query_aliases(MlirOperation op, OpfxAliasCallback callback,
                          void *user);

/// Always sets `*sync`, to all none and false unless the result is known.
enum answer query_sync(MlirOperation op, OpfxSync *sync);

/// Whether the op fits the signature that it was declared with, if any. If not,
/// adds the reason to `why`, and emits nothing.
bool query_signature(MlirOperation op, struct text *why);

/// Tells the op's providers that they are about to be asked, so that deferred
/// ones can work at the same time.
void query_start(MlirOperation op);

/// Whether query_start can do anything in this context.
bool query_start_matters(MlirContext context);

/// The value that `effect` targets; null if none.
MlirValue effect_value(const struct effect *effect);

#endif
