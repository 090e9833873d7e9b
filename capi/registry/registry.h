// (context, op name, interface) -> provider.
//
// Changes never race with queries, so a query reads the registry with no lock.

#ifndef OPFX_REGISTRY_REGISTRY_H
#define OPFX_REGISTRY_REGISTRY_H

#include "bridge/bridge.h"
#include "mlir-c/Opfx/Registry.h"
#include "support/text.h"

/// An entry has a slot for each built-in interface.
enum { MOST_SLOTS = 20, NO_SLOT = MOST_SLOTS };

/// Bits for what an answer implies about an op whose effects nobody states.
enum role {
  /// The op only runs its regions or passes control on: no effects of its own.
  ROLE_CONTROL = 1 << 0,
  /// The op runs other code, so it may have any effect. Outranks ROLE_CONTROL.
  ROLE_CALL = 1 << 1,
};

/// What an OpfxInterface points to. Its address is its identity. The descriptor
/// of a built-in interface and the definition of one that is made at run time
/// both start with this.
struct interface {
  MlirStringRef name;
  size_t method_count;
  const char *const *method_names;
  /// NO_SLOT for one defined at run time.
  unsigned slot;
  /// The `model` bit of MLIR's own interface on this topic, or 0.
  uint32_t model;
  /// The OpfxTrait bits that an op has while a provider is attached.
  uint32_t implied_traits;
  /// A `role`, or 0.
  uint32_t role;
  /// Whether listings leave it out.
  bool is_private;
};

typedef void (*any_method)(void);

/// Tells a deferred provider that it is about to be asked about `op`. Must not
/// block.
typedef void (*provider_start)(MlirOperation op, void *user_data);

struct provider {
  const struct interface *interface;
  /// The op's next provider of an interface defined at run time.
  struct provider *next;
  void (*construct)(void *user_data);
  void (*destruct)(void *user_data);
  void *user_data;
  provider_start start;
  MlirStringRef source;
  bool overrides_native;
  /// It is opfx's own: its method takes a part_sink whatever the interface, and
  /// reports parts that point into the op.
  bool is_internal;
  /// Its parts need no copying or range checks: they have this library's size,
  /// are writable, and name only operands and results that the op has. They
  /// follow from the op's form and data layout, unless it says otherwise.
  bool is_trusted;
  any_method methods[];
};

/// All that is attached to one op name in one context, or all that a built-in
/// description says of it. An entry may also be a type's or an attribute's: its
/// name then starts with `!` or `#`, and it has only traits.
struct entry {
  struct provider *providers[MOST_SLOTS];
  struct provider *others;
  struct registry *registry;
  struct claim *claim;
  /// Whether it has ever had a trait or a provider of a built-in interface.
  /// Until then, MLIR and the analysis take its ops as they would without it.
  bool was_ever_described;
  MlirStringRef name;
  /// OpfxTrait bits that were given through opfx, and that providers imply.
  uint32_t traits, implied_traits;
  /// The `role` bits of its providers' interfaces.
  uint32_t roles;
  struct name_info native;
  /// Null unless the op is of a C++ dialect, and has a built-in description.
  const struct entry *built_in;
};

// The registry calls these two, which the folders above it define.

/// The built-in description of an op, a type or an attribute; or null. Lasts as
/// long as the process. If memory runs out, it is one whose providers all fail,
/// and which has no name.
const struct entry *built_in_entry(MlirStringRef name);

/// Makes MLIR see what is attached to the entry now.
void update_mlir_hooks(MlirContext context, struct entry *entry);

/// The entry of the op's name; null if it was never described. Takes no lock.
static inline const struct entry *entry_of(MlirOperation op) {
  return bridge_op_data(op);
}

/// The OpfxTrait bits of the entry's ops, whoever gives them.
static inline uint32_t entry_traits(const struct entry *entry) {
  return entry->traits | entry->implied_traits | entry->native.traits;
}

/// The provider of `interface` in `entry`, which may be null; or null.
const struct provider *entry_provider(const struct entry *entry,
                                      const struct interface *interface);

/// Whether anything is attached at present. `entry` may be null.
bool entry_is_described(const struct entry *entry);

const struct entry *registry_find(MlirContext context, MlirStringRef name);

/// The entry at `index` in the order of their making; null past the last.
const struct entry *registry_entry_at(MlirContext context, size_t index);

/// One step of registry_apply.
struct change {
  MlirStringRef op_name;
  /// Null to set the op's traits instead.
  const struct interface *interface;
  /// {construct, destruct, methods..., userData}; null to detach, which is no
  /// mistake if nothing is attached.
  const void *callbacks;
  provider_start start;
  MlirStringRef source;
  uint32_t traits;
  bool override_native, is_internal, is_trusted;
  /// `op_name` is a type's or an attribute's.
  bool is_of_type;
};

/// A provider that is attached to nothing, to be freed with mem_free; null if
/// memory ran out.
struct provider *provider_create(const struct change *change);

/// Whether the context fits this library and may be changed now. If not, emits
/// why.
bool registry_may_change(MlirContext context);

/// Whether `change` would be accepted in a context that may be changed. If not,
/// adds the reason to `why`, and emits nothing.
bool registry_check(MlirContext context, const struct change *change,
                    struct text *why);

/// Makes all of the changes, in order, or emits an error and makes none. Only
/// on success does each new provider's `construct` run, and after them all each
/// replaced one's `destruct`.
bool registry_apply(MlirContext context, const struct change *changes,
                    size_t count);

/// Whether the context belongs to this copy of MLIR and of opfx. If not, says
/// why. Call it before touching a context that a user handed over.
bool context_fits(MlirContext context);

/// Null for a null op.
static inline MlirContext context_of(MlirOperation op) {
  return op.ptr ? mlirOperationGetContext(op) : (MlirContext){NULL};
}

static inline MlirLogicalResult result_of(bool success) {
  return success ? mlirLogicalResultSuccess() : mlirLogicalResultFailure();
}

void emit_error(MlirLocation location, const char *format, ...)
    PRINTF_LIKE(2, 3);

#endif
