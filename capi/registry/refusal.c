// Which changes to a registry are refused, and in what words.

#include "registry/frame.h"
#include "registry/op_names.h"
#include "registry/state.h"
#include "support/nearest.h"

#include <stdio.h>

void emit_error(MlirLocation location, const char *format, ...) {
  struct text message = {0};
  va_list arguments;
  va_start(arguments, format);
  text_vprintf(&message, format, arguments);
  va_end(arguments);
  bridge_emit(MlirDiagnosticError, location, text_get(&message), NULL, 0);
  text_free(&message);
}

bool context_fits(MlirContext context) {
  // With no context that is safe to use, there is nowhere else to say it.
  if (!context.ptr) {
    (void)fputs("error: opfx was given a null context\n", stderr);
    return false;
  }
  switch (bridge_context_fit(context)) {
  case BRIDGE_FITS:
    return true;
  case BRIDGE_OTHER_MLIR:
    (void)fputs("error: the context belongs to another copy of MLIR than the "
                "one that opfx is linked to; build opfx against that copy, or "
                "pass the IR as text or bytecode\n",
                stderr);
    return false;
  case BRIDGE_OTHER_OPFX:
    emit_error(mlirLocationUnknownGet(context),
               "the context is in use by another copy of opfx in this process");
    return false;
  case BRIDGE_OTHER_COMPILER:
    break;
  }
  emit_error(mlirLocationUnknownGet(context),
             "opfx and MLIR disagree on the IDs of traits; build opfx with the "
             "compiler family (clang or GCC) that built MLIR");
  return false;
}

bool registry_may_change(MlirContext context) {
  if (!context_fits(context))
    return false;
  const struct registry *registry = registry_of(context);
  const char *when = frame_current() ? "from a provider's callback"
                     : registry && registry->users
                         ? "while a run, a listing or another change is in "
                           "progress on the context"
                         : NULL;
  if (when)
    emit_error(mlirLocationUnknownGet(context), "cannot attach or detach %s",
               when);
  return !when;
}

static bool is_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

MlirStringRef dialect_of_op_name(MlirStringRef name) {
  size_t n = 0;
  while (n < name.length &&
         (is_letter(name.data[n]) ||
          (n && (name.data[n] == '$' ||
                 (name.data[n] >= '0' && name.data[n] <= '9')))))
    n++;
  bool valid = n + 1 < name.length && name.data[n] == '.' &&
               !memchr(name.data, 0, name.length);
  return (MlirStringRef){name.data, valid ? n : 0};
}

bool dialect_is_reserved(MlirStringRef dialect) {
  return str_equal(dialect, STR("opfx_anchor")) ||
         str_equal(dialect, STR(STAND_IN_DIALECT));
}

static void offer(MlirStringRef name, void *nearest) {
  nearest_offer(nearest, name);
}

static bool check_name(MlirContext context, MlirStringRef name,
                       struct name_info *native, struct text *why) {
  if (!name.data || !name.length) {
    text_printf(why, "the op name is empty");
    return false;
  }
  MlirStringRef dialect = dialect_of_op_name(name);
  if (!dialect.length) {
    text_printf(why, "'%.*s' is no op name: it must have the form dialect.op",
                STR_ARG(name));
    return false;
  }
  if (dialect_is_reserved(dialect)) {
    text_printf(why, "the dialect '%.*s' is opfx's own, and has no op '%.*s'",
                STR_ARG(dialect), STR_ARG(name));
    return false;
  }
  *native = bridge_name_info(context, name);
  if (native->origin != ORIGIN_MISSING)
    return true;
  struct nearest nearest = {.word = name};
  bridge_each_op_name(context, dialect, offer, &nearest);
  text_printf(why, "the dialect '%.*s' has no op '%.*s'", STR_ARG(dialect),
              STR_ARG(name));
  if (nearest.best.data)
    text_printf(why, "; did you mean '%.*s'?", STR_ARG(nearest.best));
  return false;
}

static bool check_traits(const struct change *change,
                         const struct name_info *native, struct text *why) {
  static const char *const names[] = {
      "recursive",    "terminator",    "isolated",
      "graph",        "no_terminator", "symbol",
      "symbol_table", "commutative",   "affine_scope"};
  enum { TRAIT_COUNT = sizeof names / sizeof *names };
  if (change->traits >> TRAIT_COUNT) {
    text_printf(why, "0x%x, given for '%.*s', is no set of OpfxTrait bits",
                change->traits, STR_ARG(change->op_name));
    return false;
  }
  // MLIR learns of nested effects through the interface that opfx overrides.
  uint32_t lacking = change->traits & ~native->traits &
                     ~(change->override_native ? OpfxTraitRecursive : 0);
  if (native->origin != ORIGIN_CPP || !lacking)
    return true;
  text_printf(why, "'%.*s' is defined in C++, so it cannot be made `%s`",
              STR_ARG(change->op_name), names[__builtin_ctz(lacking)]);
  return false;
}

static bool check_provider(const struct change *change,
                           const struct name_info *native, struct text *why) {
  const struct interface *interface = change->interface;
  for (size_t i = 0; i < interface->method_count; i++) {
    any_method method;
    memcpy((void *)&method, (const any_method *)change->callbacks + 2 + i,
           sizeof method);
    if (!method) {
      text_printf(why, "the %.*s provider for '%.*s' has a null %s",
                  STR_ARG(interface->name), STR_ARG(change->op_name),
                  interface->method_names[i]);
      return false;
    }
  }
  const struct entry *built_in =
      native->origin == ORIGIN_CPP ? built_in_entry(change->op_name) : NULL;
  if (built_in && !built_in->name.data) {
    text_printf(why, "out of memory");
    return false;
  }
  if (change->override_native ||
      !has_native_model(change->op_name, native, interface))
    return true;
  text_printf(
      why, "'%.*s' has a native model of %.*s; give `override` to replace it",
      STR_ARG(change->op_name), STR_ARG(interface->name));
  return false;
}

bool registry_check(MlirContext context, const struct change *change,
                    struct text *why) {
  struct name_info native;
  if (change->is_of_type)
    return true;
  if (!check_name(context, change->op_name, &native, why))
    return false;
  if (!change->interface)
    return check_traits(change, &native, why);
  return !change->callbacks || check_provider(change, &native, why);
}
