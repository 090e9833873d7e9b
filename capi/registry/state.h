// What opfx keeps for one context.

#ifndef OPFX_REGISTRY_STATE_H
#define OPFX_REGISTRY_STATE_H

#include "registry/registry.h"
#include "support/arena.h"
#include "support/table.h"
#include "support/vector.h"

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

  /// How many providers have a `start`, as the deferred ones do.
  size_t deferred_providers;
  /// Whether an op of a C++ dialect has ever had a signature, which MLIR's
  /// verifier cannot check.
  bool has_native_signatures;
  /// Whether an op has ever had a provider of constraints.
  bool has_constraints;

  /// Runs, listings and changes in progress. Each of them forbids a change.
  atomic_int users;
  _Atomic uint64_t failures;
  const volatile int *_Atomic interrupt_flag;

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
struct entry *registry_add_entry(struct registry *registry, MlirStringRef name);

/// Whether replacing the op's answer to `interface` needs `override`.
bool has_native_model(MlirStringRef name, const struct name_info *native,
                      const struct interface *interface);

#endif
