// An op's effects: the union of what it says of its effects, of its exact
// access and of its synchronisation. A part is a `struct effect_instance`.

#ifndef OPFX_INTERFACES_EFFECTS_H
#define OPFX_INTERFACES_EFFECTS_H

#include "interfaces/ask.h"
#include "mlir-c/Opfx/Sync.h"
#include "support/vector.h"

/// Where the answers about an op's own effects go.
struct effect_sinks {
  part_sink on_effect;
  /// Gets an exact access, and the synchronisation if there is any. May be
  /// null.
  part_sink on_access, on_sync;
  void *user;
};

/// Asks each of the three once. The reading and writing of all memory that
/// `sync->maxScope` implies is left to the caller. `*sync` is always set, with
/// no memory spaces. An op that is only recursive is known, with no effects.
enum answer ask_own_effects(MlirOperation op, const struct describers *by,
                            const struct effect_sinks *to, OpfxSync *sync);

/// The describers for MLIR's passes and upstream's two queries. With these, a
/// built-in `unknown` or `traps` does not replace MLIR's own answer.
static inline struct describers for_mlir(struct describers by) {
  by.is_for_mlir = true;
  return by;
}

/// The op's own effects as those describers give them, those of synchronisation
/// included.
enum answer ask_effects_for_mlir(MlirOperation op, part_sink sink, void *user);

/// Reports an effect on anything.
void report_untargeted(enum effect_kind kind, part_sink sink, void *user);
/// Reports a read and a write of anything, if `sync` synchronises.
void report_sync_effects(const OpfxSync *sync, part_sink sink, void *user);
/// Reports a read, a write and a free of anything.
void report_unknown_effects(part_sink sink, void *user);

/// Whether anything in `entry` bears on the op's effects.
bool entry_has_effects(const struct entry *entry);

/// Whether MLIR would delete the op without looking for references to it.
/// `entry` may be null.
static inline bool is_hidden_symbol(MlirOperation op,
                                    const struct entry *entry) {
  return entry && bridge_op_is_hidden_symbol(op, entry->claim);
}

/// The value that `effect` targets; null if none.
MlirValue effect_value(const struct effect_instance *effect);

/// The kind of an MlirMemoryEffect; false if it is none.
bool effect_kind_of(MlirMemoryEffect handle, enum effect_kind *kind);
MlirMemoryEffect effect_handle_of(enum effect_kind kind);

/// Collects effects for an MlirMemoryEffectInstancesCallback.
struct effect_list {
  VECTOR(struct effect_instance) effects;
  bool out_of_memory;
  struct effect_instance room[16];
};

void effect_list_start(struct effect_list *list);
/// A part_sink, whose `user` is the list.
void effect_list_add(const void *effect, void *user);
/// Calls `callback`, which may be null, once, and frees the list. Unless the
/// effects `are_known` and memory lasted, gives unknown ones and returns false.
bool effect_list_deliver(struct effect_list *list, bool are_known,
                         MlirMemoryEffectInstancesCallback callback,
                         void *user);

#endif
