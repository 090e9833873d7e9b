// The providers that answer from a declaration. They neither allocate nor lock,
// except to test printed text and to say why an op is ill-formed.

#ifndef OPFX_PROVIDERS_DECLARE_PROVIDERS_H
#define OPFX_PROVIDERS_DECLARE_PROVIDERS_H

#include "providers/declare/declaration.h"

/// How declarations answer one interface.
struct declared_interface {
  /// Its user data is the declaration. Null if no clause speaks of the
  /// interface.
  answer_method method;
  /// A declaration with one of these has a provider.
  uint32_t topics;
  /// Those of `topics` without which the op's effects would be false, such as
  /// `captures` beside `read`.
  uint32_t qualifiers;
};

extern const struct declared_interface declared_interfaces[SLOT_COUNT];

/// While attached, they keep the declaration's unit alive.
struct answer_callbacks declared_callbacks(struct declaration *declaration,
                                           enum slot slot);

/// What `provider`, which may be null, answers from; null if it is a callback.
const struct declaration *declaration_behind(const struct provider *provider);

/// With one user; null if memory ran out.
struct unit *unit_create(MlirStringRef name);

/// Ends one use of the unit, and the unit with its last.
void unit_release(struct unit *unit);

// The methods, in memory_answers.c and structure_answers.c.

#define DECLARED_METHOD(name)                                                  \
  void declared_##name(MlirOperation op, part_sink sink, void *user,           \
                       void *declaration)

DECLARED_METHOD(effects);
DECLARED_METHOD(speculatability);
DECLARED_METHOD(access);
DECLARED_METHOD(aliases);
DECLARED_METHOD(sync);
DECLARED_METHOD(loop);
DECLARED_METHOD(branch);
DECLARED_METHOD(terminator);
DECLARED_METHOD(function);
DECLARED_METHOD(call);
DECLARED_METHOD(global);
DECLARED_METHOD(arithmetic);
DECLARED_METHOD(constraints);

#endif
