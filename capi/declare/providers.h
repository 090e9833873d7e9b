// The providers that answer from a declaration. They neither allocate nor lock,
// except to say why an op is ill-formed.

#ifndef OPFX_DECLARE_PROVIDERS_H
#define OPFX_DECLARE_PROVIDERS_H

#include "declare/declaration.h"

/// Each built-in interface has one method, so this is the struct of them all.
struct declared_callbacks {
  void (*construct)(void *user_data);
  void (*destruct)(void *user_data);
  any_method method;
  void *user_data;
};

/// While attached, they keep the declaration's unit alive.
struct declared_callbacks declared_callbacks(struct declaration *declaration,
                                             enum builtin interface);

/// What `provider`, which may be null, answers from; null if it is a callback.
const struct declaration *declaration_behind(const struct provider *provider);

/// Ends one use of the unit, and the unit with its last.
void unit_release(struct unit *unit);

#endif
