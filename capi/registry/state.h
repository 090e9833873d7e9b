// For this folder only: what opfx keeps for one context.

#ifndef OPFX_REGISTRY_STATE_H
#define OPFX_REGISTRY_STATE_H

#include "registry/registry.h"
#include "support/arena.h"
#include "support/table.h"
#include "support/vector.h"

#include "mlir-c/BuiltinTypes.h"

#include <stdatomic.h>

struct counter {
  struct counter *_Atomic next;
  const char *group, *name;
  _Atomic int64_t value;
};

struct registry {
  /// Holds the entries and their names.
  struct arena arena;
  VECTOR(struct entry *) entries;
  /// Indexes `entries` by name.
  struct table names;

  /// Providers with a `start`, and signatures that MLIR's verifier cannot run.
  size_t starters, native_signatures;

  /// Runs, listings and changes in progress. Each of them forbids a change.
  atomic_int users;
  _Atomic uint64_t failures;

  /// Sorted. Counters are only ever added, by compare-and-swap.
  struct counter *_Atomic counters;
};

/// The registry of a context, if it has one.
static inline struct registry *registry_of(MlirContext context) {
  return bridge_context_data(context);
}

/// The same, made if need be. Null if the context is not prepared, or memory
/// ran out. Thread-safe.
struct registry *registry_get(MlirContext context);

/// Runs its `destruct`, and frees it.
void provider_destroy(struct provider *provider);

/// The entry for `name`, made if need be, but not yet claimed. Null if memory
/// ran out.
struct entry *registry_add_entry(struct registry *registry, MlirContext context,
                                 MlirStringRef name);

/// Whether anything in `entry` bears on the op's effects.
bool entry_has_effects(const struct entry *entry);

static inline bool is_memref(MlirValue value) {
  MlirType type = mlirValueGetType(value);
  return mlirTypeIsAMemRef(type) || mlirTypeIsAUnrankedMemRef(type);
}

/// What MLIR calls for a claimed name, with its entry.
extern const struct name_hooks registry_hooks;

/// query_signature, with an error at the op if it does not fit.
bool verify_signature(MlirOperation op);

/// Whether ops of such a name answer `interface` without a provider.
bool has_native_model(const struct name_info *native, uint32_t facts,
                      const struct interface *interface);

#endif
