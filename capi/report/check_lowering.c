// Holding each description against the actions of its lowered op. An action is
// a finding only if it is certain that the description leaves it out; if that
// is in doubt, the op is not checked.

#include "interfaces/types.h"
#include "report/check.h"
#include "report/claims.h"
#include "report/lowering.h"
#include "report/words.h"

/// The ops of one line of a description that were checked, or were not for one
/// reason.
struct line_status {
  uint32_t op, line;
  /// Null if they were checked.
  const char *obstacle;
  /// The lowered op, or the lowering's message; may be empty.
  MlirStringRef detail;
  intptr_t count;
};

/// An action that the description may not cover, and the words for its lowered
/// op.
struct evidence {
  struct action action;
  MlirStringRef op_name, printed;
};

/// What is kept of a probe until all have been lowered.
struct probe_record {
  const struct probe *probe;
  struct claims claims;
  /// Places in `evidence`.
  struct span evidence;
};

struct lowering_checker {
  struct checker c;
  VECTOR(struct probe_record) records;
  VECTOR(struct evidence) evidence;
  /// The names of the types whose values some op is seen to build in memory.
  VECTOR(MlirStringRef) boxed_types;
  VECTOR(struct line_status) statuses;
  struct table index;
  /// Of the probe at hand.
  struct snapshot probed;
};

//===----------------------------------------------------------------------===//
// Wording
//===----------------------------------------------------------------------===//

static void add_shortened(struct text *text, MlirStringRef all) {
  enum { LONGEST = 200 };
  MlirStringRef rest = all;
  bridge_skip_characters(&rest, LONGEST);
  text_add(text, (MlirStringRef){all.data, all.length - rest.length});
  text_add(text, rest.length ? STR("...") : STR(""));
}

static void add_printed(struct report *r, struct text *text, MlirOperation op) {
  struct text printed = {0};
  MlirOpPrintingFlags flags = mlirOpPrintingFlagsCreate();
  mlirOpPrintingFlagsUseLocalScope(flags);
  mlirOpPrintingFlagsAssumeVerified(flags);
  mlirOperationPrintWithFlags(op, flags, text_sink, &printed);
  mlirOpPrintingFlagsDestroy(flags);
  MlirStringRef all = text_get(&printed);
  const char *end = memchr(all.data, '\n', all.length);
  all.length = end ? (size_t)(end - all.data) : all.length;
  report_has(r, !printed.failed);
  add_shortened(text, all);
  text_free(&printed);
}

static void add_memory(struct text *text, const struct probe *probe,
                       struct provenance of) {
  uint64_t buffers = of.direct ? of.direct : of.loaded;
  if (!buffers) {
    text_add(text, of.places & PLACE_GLOBAL
                       ? STR("a global or state")
                       : STR("memory that it is not given"));
    return;
  }
  text_add(text, of.direct ? STR("") : STR("through a pointer in "));
  if (first_buffer_of(probe, buffers)->operand < 0)
    text_add(text, STR("a buffer that it is given indirectly"));
  else
    text_printf(text, "operand %td", first_buffer_of(probe, buffers)->operand);
}

static void report_action(struct checker *c, const struct probe *probe,
                          const struct evidence *evidence) {
  static const struct {
    const char *verb, *fix, *untargeted_fix;
  } words[] = {
      [ACTION_READ] = {"reads ", "add `read X`", "add `read`, or `read STATE`"},
      [ACTION_WRITE] = {"writes ", "add `write X`",
                        "add `write`, or `write STATE`"},
      [ACTION_FREE] = {"frees ", "add `free X`", "add `free`"},
      [ACTION_CAPTURE] = {"keeps a pointer to ", "add `captures X`"},
      [ACTION_RETURN] = {"returns a view of ", "say `view RESULT of X`"},
      [ACTION_ALLOCATE] = {"returns a new buffer", "add `allocate RESULT`"},
      [ACTION_SYNCHRONISE] = {"synchronises", "add `sync` or `barrier`"},
      [ACTION_TRAP] = {"may trap",
                       "drop `speculatable`, or say `none` for `pure`"}};
  const struct action *action = &evidence->action;
  bool has_object = action->kind <= ACTION_RETURN;
  uint32_t operand =
      has_object && action->of.direct
          ? first_buffer_of(probe, action->of.direct)->operand + 2
          : 0;
  struct text *text = begin_finding(
      c, "undeclared-effect", probe->op,
      action->kind == ACTION_TRAP ? SLOT_SPECULATABILITY : SLOT_EFFECTS,
      operand << 4 | action->kind);
  if (!text)
    return;
  text_printf(text, "%s", words[action->kind].verb);
  if (has_object)
    add_memory(text, probe, action->of);
  text_add(text,
           STR(" once it is lowered, but its description leaves that out"));
  text_add(remark_note_on(c->r, evidence->op_name), evidence->printed);
  end_finding(c, has_object && !action->of.direct
                     ? words[action->kind].untargeted_fix
                     : words[action->kind].fix);
}

/// The first line of a tool's message that speaks of an error; or the first.
static MlirStringRef first_error_in(MlirStringRef message) {
  const char *at = message.length ? strstr(message.data, "error: ") : NULL;
  at = at ? at + strlen("error: ") : message.length ? message.data : "";
  return (MlirStringRef){at, strcspn(at, "\r\n")};
}

//===----------------------------------------------------------------------===//
// Which lines were checked
//===----------------------------------------------------------------------===//

static struct author author_at(const struct snapshot *s, uint32_t op) {
  MlirOperation handle = op_at(s, op)->handle;
  return author_of(main_provider(entry_of(handle)), handle);
}

static void count_ops_of(struct lowering_checker *a, const struct probe *probe,
                         const char *obstacle, MlirStringRef detail) {
  const struct snapshot *s = a->c.s;
  uint32_t op = probe->op, name = op_at(s, op)->name;
  struct line_status added = {op, author_at(s, op).line, obstacle, detail,
                              probe->count};
  uint32_t hash =
      hash_word(hash_word((uintptr_t)obstacle + 1, name), added.line);
  TABLE_EACH (&a->index, hash, i) {
    struct line_status *known = &a->statuses.items[i];
    if (op_at(s, known->op)->name == name && known->line == added.line &&
        known->obstacle == obstacle) {
      known->count += added.count;
      return;
    }
  }
  report_has(a->c.r, VECTOR_PUSH(&a->statuses, added) &&
                         table_insert(&a->index, hash, a->statuses.count - 1));
}

static MlirStringRef type_name_of(MlirValue value) {
  return printed_name(bridge_type_text(mlirValueGetType(value)));
}

static bool is_boxed(const struct lowering_checker *a, MlirValue value) {
  for (size_t i = 0; i < a->boxed_types.count; i++)
    if (str_equal(a->boxed_types.items[i], type_name_of(value)))
      return true;
  return false;
}

static void keep_evidence(struct lowering_checker *a,
                          const struct lowering_result *result,
                          const struct claims *claims,
                          const struct action *action) {
  struct report *r = a->c.r;
  MlirOperation copy = result->probe->copy;
  struct judgement judgement = judge_action(claims, action);
  if (action->kind == ACTION_ALLOCATE && !claims->allocates &&
      !judgement.is_left_out && mlirOperationGetNumResults(copy) == 1 &&
      !is_boxed(a, mlirOperationGetResult(copy, 0)))
    report_has(r, VECTOR_PUSH(&a->boxed_types,
                              type_name_of(mlirOperationGetResult(copy, 0))));
  if (!judgement.is_left_out && !judgement.doubt)
    return;
  MlirOperation lowered = op_at(result->lowered, action->op)->handle;
  struct text text = {0};
  text_add(&text, STR("the lowering has: "));
  add_printed(r, &text, lowered);
  report_has(r, VECTOR_PUSH(&a->evidence,
                            (struct evidence){*action, op_name_of(lowered),
                                              report_keep(r, &text)}));
  text_free(&text);
}

static bool take_result(const struct lowering_result *result, void *user) {
  struct lowering_checker *a = user;
  if (result->obstacle) {
    struct text detail = {0};
    if (first_error_in(result->message).length) {
      text_add(&detail, STR("the lowering says: "));
      add_shortened(&detail, first_error_in(result->message));
    }
    count_ops_of(a, result->probe, result->obstacle,
                 report_keep(a->c.r, &detail));
    text_free(&detail);
    return true;
  }
  if (!snapshot_take(&a->probed, result->probe->function, SNAPSHOT_DETAILED))
    return false;
  struct probe_record record = {
      result->probe, claims_of(&a->probed, result->probe), {a->evidence.count}};
  for (size_t i = 0; i < result->action_count; i++)
    if (result->actions[i].kind <= ACTION_FREE)
      record.claims.followed |= result->actions[i].of.loaded;
  for (size_t i = 0; i < result->action_count; i++)
    keep_evidence(a, result, &record.claims, &result->actions[i]);
  record.evidence.end = a->evidence.count;
  return report_has(a->c.r, VECTOR_PUSH(&a->records, record)) &&
         snapshot_is_sound(&a->probed);
}

/// Waits for all the probes, since one op may show that a type is kept in
/// memory, and then another op that reads such a value reads no buffer.
static void judge_probe(struct lowering_checker *a,
                        struct probe_record *record) {
  const struct probe *probe = record->probe;
  MlirBlock body = mlirOperationGetBlock(probe->copy);
  for (uint32_t i = 0; i < probe->buffer_count; i++)
    if (is_boxed(a, mlirBlockGetArgument(body, probe->buffers[i].parameter)))
      record->claims.unpacked |= (uint64_t)1 << i;
  const char *obstacle = NULL;
  MlirStringRef detail = STR("");
  SPAN_EACH (record->evidence, i) {
    const struct evidence *evidence = &a->evidence.items[i];
    struct judgement judgement =
        judge_action(&record->claims, &evidence->action);
    if (judgement.is_left_out)
      report_action(&a->c, probe, evidence);
    if (judgement.doubt && !obstacle) {
      obstacle = judgement.doubt;
      detail = evidence->printed;
    }
  }
  count_ops_of(a, probe, obstacle, detail);
}

static void report_status(struct checker *c, const struct line_status *status) {
  struct report *r = c->r;
  struct text *text =
      remark_begin(r, status->obstacle ? "not-checked" : "checked",
                   op_at(c->s, status->op)->handle);
  r->remark.numOps = status->count;
  text_printf(text, "'%.*s' is %s", OP_ARG(c->s, status->op),
              status->obstacle ? "not checked: " : "checked");
  text_printf(text, "%s", status->obstacle ? status->obstacle : "");
  if (status->detail.length)
    text_add(remark_note_on(r, STR("")), status->detail);
  c->author = author_at(c->s, status->op);
  end_finding(c, "this is its description");
}

bool check_lowering(struct report *r) {
  struct probes probes;
  struct lowering_checker a = {{r, &probes.s}};
  bool done = probes_make(&probes, r, PROBE_DESCRIBED) &&
              lower_probes(&probes, take_result, &a);
  for (size_t i = 0; done && i < a.records.count; i++)
    judge_probe(&a, &a.records.items[i]);
  for (size_t i = 0; done && i < a.statuses.count; i++)
    report_status(&a.c, &a.statuses.items[i]);
  snapshot_free(&a.probed);
  VECTOR_FREE(&a.records);
  VECTOR_FREE(&a.evidence);
  VECTOR_FREE(&a.boxed_types);
  VECTOR_FREE(&a.statuses);
  table_free(&a.index);
  checker_free(&a.c);
  probes_free(&probes);
  return done;
}
