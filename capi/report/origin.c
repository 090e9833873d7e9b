#include "report/origin.h"

#include "declare/match.h"
#include "declare/providers.h"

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
  static const enum builtin order[] = {
      BUILTIN_EFFECTS,   BUILTIN_ACCESS,   BUILTIN_SYNC,
      BUILTIN_SIGNATURE, BUILTIN_ALIASING, BUILTIN_SPECULATABILITY};
  for (size_t i = 0; entry && i < sizeof order / sizeof *order; i++)
    if (entry->builtin[order[i]])
      return entry->builtin[order[i]];
  return NULL;
}

bool is_callback(const struct provider *provider) {
  return provider && !declaration_behind(provider);
}

enum stance stance_on(MlirOperation op) {
  const struct declaration *declaration =
      declaration_behind(main_provider(entry_of(op)));
  struct match match;
  if (!declaration)
    return STANCE_UNDECLARED;
  if (!match_op(&match, declaration, op))
    return STANCE_NO_LINE_HOLDS;
  if (match.line->topics & TOPIC_UNKNOWN)
    return match.line->condition ? STANCE_EXCEPTED : STANCE_UNKNOWN;
  return match.line->topics & (TOPIC_EFFECTS | TOPIC_ACCESS | TOPIC_SYNC)
             ? STANCE_KNOWN
             : STANCE_SILENT;
}

void add_author(struct text *text, struct author author) {
  text_add(text, author.name);
  if (author.line)
    text_printf(text, ":%u", author.line);
}
