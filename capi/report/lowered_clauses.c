#include "report/lowered_clauses.h"

enum { MOST_VALUES = 64 };

static const char *add_action(struct lowered_clauses *clauses,
                              const struct probe *probe,
                              const struct action *action) {
  if (action->kind == ACTION_UNKNOWN)
    return "it lowers to an op with unknown effects";
  if (action->kind == ACTION_SYNCHRONISE)
    return "it synchronises";
  clauses->traps |= action->kind == ACTION_TRAP;
  if (action->kind > ACTION_RETURN)
    return NULL;
  for (uint64_t left = action->of.direct; left; left &= left - 1) {
    intptr_t operand = first_buffer_of(probe, left)->operand;
    if (operand < 0 || operand >= MOST_VALUES)
      return "it uses a buffer that has no label";
    clauses->operands[action->kind] |= (uint64_t)1 << operand;
  }
  if (action->kind <= ACTION_FREE && (!action->of.direct || action->of.loaded ||
                                      (action->of.places & ~PLACE_LOCAL)))
    clauses->untargeted |= 1u << action->kind;
  if (action->kind != ACTION_RETURN)
    return NULL;
  struct provenance of = action->of;
  if (!of.loaded && !of.direct && of.places == PLACE_LOCAL)
    clauses->allocations++;
  else if (!of.loaded && of.direct && !of.places)
    clauses->views++;
  else if (of.places & PLACE_LOCAL)
    return "its result may or may not be new";
  else
    clauses->others++;
  return NULL;
}

void lowered_clauses_add(struct lowered_clauses *clauses,
                         const struct lowering_result *result) {
  const struct probe *probe = result->probe;
  const char *obstacle = result->obstacle;
  for (size_t i = 0; !obstacle && i < result->action_count; i++)
    obstacle = add_action(clauses, probe, &result->actions[i]);
  if (obstacle) {
    clauses->obstacle = clauses->obstacle ? clauses->obstacle : obstacle;
    return;
  }
  clauses->count += probe->count;
  for (intptr_t i = 0; i < mlirOperationGetNumResults(probe->copy); i++)
    if (may_refer_to_memory(
            mlirValueGetType(mlirOperationGetResult(probe->copy, i))))
      clauses->pointers |= i < MOST_VALUES ? (uint64_t)1 << i : UINT64_MAX;
  // A new buffer that holds pointers to operands keeps them.
  for (size_t i = 0; i < result->action_count; i++)
    if (result->actions[i].kind == ACTION_ALLOCATE)
      for (uint64_t left = result->actions[i].of.direct; left; left &= left - 1)
        if (first_buffer_of(probe, left)->operand >= 0)
          clauses->operands[ACTION_CAPTURE] |=
              (uint64_t)1 << first_buffer_of(probe, left)->operand %
                                 MOST_VALUES;
}

/// The one label that stands for the one value in the set, and no other; or
/// null.
static const char *sole_label(struct draft_labels labels, uint64_t values) {
  const char *found = NULL;
  if (values & (values - 1))
    return NULL;
  for (size_t i = 0; i < labels.count; i++) {
    if (!(labels.items[i].values & values))
      continue;
    if (found || labels.items[i].values != values)
      return NULL;
    found = labels.items[i].word;
  }
  return found;
}

static void add_clause(struct text *text, size_t start, const char *verb,
                       const char *label) {
  text_printf(text, "%s%s%s%s", text->length > start ? ", " : "", verb,
              *label ? " " : "", label);
}

static void add_for_each(struct text *text, size_t start, const char *verb,
                         struct draft_labels labels, uint64_t values) {
  for (size_t i = 0; i < labels.count; i++)
    if (labels.items[i].values & values)
      add_clause(text, start, verb, labels.items[i].word);
}

const char *add_lowered_clauses(struct text *text,
                                const struct lowered_clauses *clauses,
                                struct draft_labels operands,
                                struct draft_labels results) {
  static const char *const verbs[] = {
      [ACTION_READ] = "read", [ACTION_WRITE] = "write", [ACTION_FREE] = "free"};
  const char *result = sole_label(results, clauses->pointers);
  const char *base = sole_label(operands, clauses->operands[ACTION_RETURN]);
  if (clauses->obstacle)
    return clauses->obstacle;
  if (clauses->allocations && (!result || clauses->views || clauses->others))
    return "it is not clear which of its results are new";
  size_t start = text->length;
  for (enum action_kind kind = ACTION_READ; kind <= ACTION_FREE; kind++) {
    add_for_each(text, start, verbs[kind], operands, clauses->operands[kind]);
    if (clauses->untargeted >> kind & 1)
      add_clause(text, start, verbs[kind], "");
  }
  if (clauses->allocations)
    add_clause(text, start, "allocate", result);
  if (text->length == start)
    add_clause(text, start, clauses->traps ? "none" : "pure", "");
  if (clauses->views && !clauses->others && result && base)
    text_printf(text, ", view %s of %s", result, base);
  add_for_each(text, start, "captures", operands,
               clauses->operands[ACTION_CAPTURE]);
  return NULL;
}
