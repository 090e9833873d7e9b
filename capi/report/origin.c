#include "report/origin.h"

#include "providers/declare/match.h"
#include "providers/declare/providers.h"

struct author author_of(const struct provider *provider, MlirOperation op) {
  const struct declaration *declaration = declaration_behind(provider);
  if (!declaration)
    return (struct author){
        provider->source.length ? provider->source : STR("a callback"), 0};
  struct match match = {0};
  if (op.ptr)
    match_op(&match, declaration, op);
  return (struct author){
      declaration->unit->source_name,
      (match.line ? match.line : declaration->lines)->number};
}

const struct provider *main_provider(const struct entry *entry) {
  static const enum slot first[] = {SLOT_EFFECTS, SLOT_ACCESS, SLOT_SYNC,
                                    SLOT_SIGNATURE, SLOT_ALIASING};
  for (size_t i = 0; entry && i < sizeof first / sizeof *first; i++)
    if (entry->providers[first[i]])
      return entry->providers[first[i]];
  for (size_t slot = 0; entry && slot < SLOT_COUNT; slot++)
    if (entry->providers[slot])
      return entry->providers[slot];
  return NULL;
}

bool line_applies(const struct provider *provider, MlirOperation op) {
  const struct declaration *declaration = declaration_behind(provider);
  struct match match;
  return declaration &&
         (!match_op(&match, declaration, op) ||
          (match.line->topics &
           declared_interfaces[provider->interface->slot].topics));
}

bool is_callback(const struct provider *provider) {
  return provider && !declaration_behind(provider);
}

bool can_be_described(MlirOperation op) {
  MlirStringRef name = mlirIdentifierStr(mlirOperationGetName(op));
  return !bridge_op_is_opaque(op) &&
         bridge_name_info(mlirOperationGetContext(op), name).origin !=
             ORIGIN_MISSING;
}

enum coverage coverage_of(MlirOperation op) {
  const struct declaration *declaration =
      declaration_behind(main_provider(entry_of(op)));
  struct match match;
  if (!declaration)
    return COVERAGE_UNDECLARED;
  if (!match_op(&match, declaration, op))
    return COVERAGE_NO_LINE_HOLDS;
  if (match.line->topics & TOPIC_UNKNOWN)
    return match.line->condition ? COVERAGE_UNKNOWN_BY_CONDITION
                                 : COVERAGE_UNKNOWN;
  return match.line->topics & (TOPIC_EFFECTS | TOPIC_ACCESS | TOPIC_SYNC)
             ? COVERAGE_KNOWN
             : COVERAGE_NO_EFFECT_CLAUSE;
}

void add_author(struct text *text, struct author author) {
  text_add(text, author.name);
  if (author.line)
    text_printf(text, ":%u", author.line);
}
