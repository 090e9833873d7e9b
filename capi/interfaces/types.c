#include "interfaces/types.h"

#include "registry/registry.h"

MlirStringRef printed_name(MlirStringRef text) {
  const char *bracket = memchr(text.data, '<', text.length);
  return bracket ? (MlirStringRef){text.data, bracket - text.data} : text;
}

static uint32_t traits_named(MlirContext context, MlirStringRef text) {
  MlirStringRef name = printed_name(text);
  const struct entry *entry = registry_find(context, name);
  if (!entry)
    entry = built_in_entry(name);
  if (!entry)
    return 0;
  // With no name, memory ran out. A token is the type that promises least.
  return entry->name.data ? entry->traits : TYPE_TOKEN;
}

uint32_t traits_of_type(MlirType type) {
  if (bridge_type_is_numeric(type))
    return TYPE_PLAIN;
  return bridge_type_is_builtin(type)
             ? 0
             : traits_named(mlirTypeGetContext(type), bridge_type_text(type));
}

bool is_memref(MlirValue value) {
  return bridge_type_is_memref(mlirValueGetType(value));
}

bool is_memory_space(MlirContext context, MlirStringRef attribute) {
  return str_starts_with(attribute, STR("#")) &&
         (traits_named(context, attribute) & TYPE_MEMORY_SPACE);
}
