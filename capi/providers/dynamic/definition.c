#include "providers/dynamic/definition.h"

#include "interfaces/list.h"
#include "support/memory.h"
#include "support/sized.h"

#include <inttypes.h>

static bool refuse(struct text *why, const char *format, ...) PRINTF_LIKE(2, 3);
static bool refuse(struct text *why, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  text_vprintf(why, format, arguments);
  va_end(arguments);
  return false;
}

static bool is_name(MlirStringRef name) {
  return name.data && name.length && !memchr(name.data, 0, name.length);
}

static bool check_name(MlirStringRef name, struct text *why) {
  if (!is_name(name))
    return refuse(why, "its name is empty or has a zero byte");
  // Only these were built in when first released. A user may have defined an
  // interface with the name of a later one, and that must keep working.
  static const enum slot reserved[] = {SLOT_EFFECTS, SLOT_SPECULATABILITY,
                                       SLOT_ACCESS, SLOT_ALIASING, SLOT_SYNC};
  for (size_t i = 0; i < sizeof reserved / sizeof *reserved; i++)
    if (str_equal(name, descriptors[reserved[i]]->interface.name))
      return refuse(why, "a built-in interface has that name");
  return true;
}

/// The caller's struct may be newer than ours, and so sets the array's stride.
static bool read_signature(const OpfxMethodSignature *methods, size_t index,
                           OpfxMethodSignature *signature, struct text *why) {
  const OpfxMethodSignature *given =
      (const void *)((const char *)methods + index * methods->size);
  enum sized_outcome outcome =
      sized_read(signature, sizeof *signature, sizeof *signature, given);
  if (outcome == SIZED_MALFORMED || given->size != methods->size)
    return refuse(why,
                  "the size of method %zu is %zu; set it to "
                  "sizeof(OpfxMethodSignature)",
                  index, given->size);
  return outcome == SIZED_READ ||
         refuse(why, "method %zu sets a field that needs a newer opfx", index);
}

static bool check_types(const OpfxMethodSignature *signature,
                        struct text *why) {
  const char *name = signature->name.data;
  if (!c_type_of(signature->result))
    return refuse(why, "the result of '%s' is %d, which is no OpfxCType", name,
                  (int)signature->result);
  if (signature->numParameters < 0 ||
      signature->numParameters > MOST_PARAMETERS)
    return refuse(why, "'%s' has %" PRIdPTR " parameters; 0 to %d are possible",
                  name, signature->numParameters, MOST_PARAMETERS);
  if (signature->numParameters && !signature->parameters)
    return refuse(why, "the parameters of '%s' are null", name);
  for (int i = 0; i < signature->numParameters; i++) {
    OpfxCType type = signature->parameters[i];
    if (!c_type_of(type))
      return refuse(why, "parameter %d of '%s' is %d, which is no OpfxCType", i,
                    name, (int)type);
    if (type == OpfxCTypeVoid)
      return refuse(why, "parameter %d of '%s' is void", i, name);
  }
  return true;
}

static bool copy_string(struct arena *arena, MlirStringRef *string,
                        struct text *why) {
  string->data =
      arena_copy(arena, string->data ? string->data : "", string->length);
  return string->data || refuse(why, "out of memory");
}

static bool copy_default(struct arena *arena, struct method *method,
                         struct text *why) {
  OpfxMethodSignature *signature = &method->signature;
  const struct c_type *type = c_type_of(signature->result);
  union c_value *value = &method->default_result;
  if (signature->defaultResult)
    memcpy(value, signature->defaultResult, type->size);
  signature->defaultResult = value;
  if (type->is_handle && value->pointer)
    return refuse(why,
                  "the default of '%s' must be a null %s, since an interface "
                  "outlives every context",
                  signature->name.data, type->name);
  if (signature->result != OpfxCTypeStringRef)
    return true;
  if (!value->string.data && value->string.length)
    return refuse(why, "the default of '%s' has a length but no data",
                  signature->name.data);
  return copy_string(arena, &value->string, why);
}

static void return_default(ffi_cif *cif, void *result, void **arguments,
                           void *data) {
  (void)cif, (void)arguments;
  const struct method *method = data;
  c_value_return(method->signature.result, method->default_result, result);
}

static bool make_functions(struct closures *closures, struct method *method) {
  method->fallback =
      closures_add(closures, &method->cif, return_default, method);
  method->forwarder =
      closures_add(closures, &method->cif, dynamic_forward, method);
  return method->fallback && method->forwarder;
}

static bool prepare_calls(struct defined_interface *definition,
                          struct method *method, struct text *why) {
  struct arena *arena = &definition->arena;
  OpfxMethodSignature *signature = &method->signature;
  unsigned count = (unsigned)signature->numParameters;
  OpfxCType *parameters = ARENA_NEW(arena, OpfxCType, count + 1);
  ffi_type **layouts = ARENA_NEW(arena, ffi_type *, count + 2);
  if (!parameters || !layouts)
    return refuse(why, "out of memory");
  layouts[0] = c_type_of(OpfxCTypeOperation)->ffi;
  for (unsigned i = 0; i < count; i++) {
    parameters[i] = signature->parameters[i];
    layouts[i + 1] = c_type_of(parameters[i])->ffi;
  }
  layouts[count + 1] = &ffi_type_pointer;
  signature->parameters = parameters;
  if (ffi_prep_cif(&method->cif, FFI_DEFAULT_ABI, count + 2,
                   c_type_of(signature->result)->ffi, layouts) != FFI_OK ||
      !make_functions(&definition->closures, method))
    return refuse(why, "libffi could not make a function for '%s'",
                  signature->name.data);
  return true;
}

static bool fill_method(struct defined_interface *definition, size_t index,
                        const OpfxMethodSignature *given, struct text *why) {
  struct method *method = &definition->methods[index];
  OpfxMethodSignature *signature = &method->signature;
  method->interface = &definition->interface;
  method->index = index;
  if (!read_signature(given, index, signature, why))
    return false;
  if (!is_name(signature->name))
    return refuse(why, "the name of method %zu is empty or has a zero byte",
                  index);
  for (size_t i = 0; i < index; i++)
    if (str_equal(definition->methods[i].signature.name, signature->name))
      return refuse(why, "it has two methods named '%.*s'",
                    STR_ARG(signature->name));
  struct arena *arena = &definition->arena;
  return copy_string(arena, &signature->name, why) &&
         check_types(signature, why) && copy_default(arena, method, why) &&
         prepare_calls(definition, method, why);
}

static bool fill(struct defined_interface *definition, size_t count,
                 const OpfxMethodSignature *given, struct text *why) {
  struct arena *arena = &definition->arena;
  const char **names = ARENA_NEW(arena, const char *, count + 1);
  definition->methods = ARENA_NEW(arena, struct method, count + 1);
  if (!names || !definition->methods ||
      !closures_reserve(&definition->closures, 2 * count))
    return refuse(why, "out of memory");
  definition->interface.method_names = names;
  for (size_t i = 0; i < count; i++) {
    definition->interface.method_count++;
    if (!fill_method(definition, i, given, why))
      return false;
    names[i] = definition->methods[i].signature.name.data;
  }
  if (!closures_seal(&definition->closures))
    return refuse(why, "this system does not run code made at run time");
  return copy_string(arena, &definition->interface.name, why);
}

struct defined_interface *definition_create(MlirStringRef name, intptr_t count,
                                            const OpfxMethodSignature *methods,
                                            struct text *why) {
  if (!check_name(name, why))
    return NULL;
  if (count < 0 || (count && !methods)) {
    refuse(why, count < 0 ? "the number of methods is negative"
                          : "the methods are null");
    return NULL;
  }
  struct defined_interface *definition = mem_calloc(1, sizeof *definition);
  if (!definition) {
    refuse(why, "out of memory");
    return NULL;
  }
  definition->interface.name = name;
  definition->interface.slot = NO_SLOT;
  if (fill(definition, (size_t)count, methods, why))
    return definition;
  definition_destroy(definition);
  return NULL;
}

void definition_destroy(struct defined_interface *definition) {
  closures_destroy(&definition->closures);
  arena_free(&definition->arena);
  mem_free(definition);
}

static bool same_declaration(const OpfxMethodSignature *a,
                             const OpfxMethodSignature *b) {
  return str_equal(a->name, b->name) && a->result == b->result &&
         a->numParameters == b->numParameters &&
         !memcmp(a->parameters, b->parameters,
                 (size_t)a->numParameters * sizeof *a->parameters);
}

/// By their bits, so that a NaN equals itself.
static bool same_default(const struct method *a, const struct method *b) {
  const OpfxMethodSignature *signature = &a->signature;
  if (signature->result == OpfxCTypeStringRef)
    return str_equal(a->default_result.string, b->default_result.string);
  return !memcmp(signature->defaultResult, b->signature.defaultResult,
                 c_type_of(signature->result)->size);
}

static void add_declaration(struct text *text,
                            const OpfxMethodSignature *signature) {
  text_printf(text, "`%s %s(", c_type_of(signature->result)->name,
              signature->name.data);
  for (intptr_t i = 0; i < signature->numParameters; i++)
    text_printf(text, "%s%s", i ? ", " : "",
                c_type_of(signature->parameters[i])->name);
  text_add(text, STR(")`"));
}

bool definition_matches(const struct defined_interface *old,
                        const struct defined_interface *fresh,
                        struct text *why) {
  size_t count = old->interface.method_count;
  if (count != fresh->interface.method_count)
    return refuse(why, "it is already defined with %zu method%s, not %zu",
                  count, count == 1 ? "" : "s", fresh->interface.method_count);
  for (size_t i = 0; i < count; i++) {
    const struct method *a = &old->methods[i], *b = &fresh->methods[i];
    if (!same_declaration(&a->signature, &b->signature)) {
      text_add(why, STR("it is already defined with "));
      add_declaration(why, &a->signature);
      text_add(why, STR(", not "));
      add_declaration(why, &b->signature);
      return false;
    }
    if (!same_default(a, b))
      return refuse(why, "it is already defined with another default for '%s'",
                    a->signature.name.data);
  }
  return true;
}
