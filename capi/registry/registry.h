// (context, op name, interface) -> provider.
//
// Changes never race with queries, so a query reads the registry with no lock.

#ifndef OPFX_REGISTRY_REGISTRY_H
#define OPFX_REGISTRY_REGISTRY_H

#include "bridge/bridge.h"
#include "mlir-c/Opfx/Registry.h"
#include "support/text.h"

enum builtin {
  BUILTIN_EFFECTS,
  BUILTIN_SPECULATABILITY,
  BUILTIN_ACCESS,
  BUILTIN_ALIASING,
  BUILTIN_SYNC,
  /// Private. Its one method, `void (MlirOperation, void *userData)`, calls
  /// opfxAnswerFail if the op is ill-formed. It runs during verification.
  BUILTIN_SIGNATURE,
  BUILTIN_COUNT,
};

/// What an OpfxInterface points to. Its address is its identity. An interface
/// defined at run time embeds this as its first member.
struct interface {
  MlirStringRef name;
  size_t method_count;
  const char *const *method_names;
  /// BUILTIN_COUNT for one defined at run time.
  enum builtin builtin;
};

extern const struct interface builtin_interfaces[BUILTIN_COUNT];

typedef void (*any_method)(void);

/// Tells a provider that it is about to be asked about `op`. Must not block.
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
  any_method methods[];
};

/// All that is attached to one op name in one context.
struct entry {
  struct provider *builtin[BUILTIN_COUNT];
  struct provider *others;
  struct registry *registry;
  struct claim *claim;
  MlirStringRef name;
  /// OpfxTrait bits that were given through opfx.
  uint32_t traits;
  struct name_info native;
  /// Its native_fact bits.
  uint32_t facts;
};

/// The entry of the op's name; null if it was never described. Takes no lock.
static inline const struct entry *entry_of(MlirOperation op) {
  return bridge_op_data(op);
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
  bool override_native;
};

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

static inline MlirLogicalResult result_of(bool success) {
  return success ? mlirLogicalResultSuccess() : mlirLogicalResultFailure();
}

void emit_error(MlirLocation location, const char *format, ...)
    PRINTF_LIKE(2, 3);

#endif
