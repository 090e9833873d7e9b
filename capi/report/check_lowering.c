// Holding each description against the deeds of its lowered op. A deed is a
// finding only if it is certain that the description leaves it out; if that is
// in doubt, the op is not checked.

#include "interfaces/types.h"
#include "report/check.h"
#include "report/lowering.h"
#include "report/words.h"

/// What a description says of a probe. Sets are of the probe's buffers.
struct claims {
  /// By deed_kind, for a read, a write and a free.
  uint64_t does[DEED_FREE + 1];
  /// `does` bits of the effects with no target, and of those on symbols and
  /// state.
  uint8_t anywhere, by_name;
  uint64_t escaping, kept;
  /// Those that it takes a view of or inspects, and those that are memrefs.
  uint64_t unpacked, memrefs;
  /// Those from which the lowered op loads a pointer that it uses.
  uint64_t followed;
  bool allocates, synchronises, traps, returns_memref;
};

/// The ops of one line of a description that had one fate.
struct account {
  uint32_t op, line;
  /// Null if they were checked.
  const char *obstacle;
  /// The lowered op, or the lowering's message; may be empty.
  MlirStringRef detail;
  intptr_t count;
};

/// A deed that the description may not cover, and the words for its lowered op.
struct evidence {
  struct deed deed;
  MlirStringRef op_name, printed;
};

/// What is kept of a probe until all have been lowered.
struct case_file {
  const struct probe *probe;
  struct claims claims;
  /// Places in `evidence`.
  struct span evidence;
};

struct auditor {
  struct checker c;
  VECTOR(struct case_file) cases;
  VECTOR(struct evidence) evidence;
  /// The names of the types whose values some op is seen to build in memory.
  VECTOR(MlirStringRef) boxed_types;
  VECTOR(struct account) accounts;
  struct table index;
  /// Of the probe at hand.
  struct snapshot probed;
};

static const uint8_t does_of_deed[] = {[DEED_READ] = DOES_READ,
                                       [DEED_WRITE] = DOES_WRITE,
                                       [DEED_FREE] = DOES_FREE};

//===----------------------------------------------------------------------===//
// Claims
//===----------------------------------------------------------------------===//

static uint32_t parameter_of(const struct snapshot *s,
                             const struct probe *probe, uint32_t buffer) {
  return entry_block(s, 0)->arguments.first + probe->buffers[buffer].parameter;
}

static void claim_effect(struct claims *claims, const struct snapshot *s,
                         const struct probe *probe,
                         const struct effect *effect) {
  // A free conflicts with all that a read or a write does.
  uint8_t does = effect->does & DOES_FREE ? DOES_ACCESS : effect->does;
  claims->synchronises |= is_sync(effect);
  claims->allocates |= effect->does == DOES_ALLOCATE;
  if (!has_target(effect) || is_sync(effect))
    claims->anywhere |= does;
  else if (effect->value == NONE)
    claims->by_name |= does;
  for (uint32_t i = 0; i < probe->buffer_count; i++)
    for (enum deed_kind kind = DEED_READ; kind <= DEED_FREE; kind++)
      if ((does & does_of_deed[kind]) &&
          effect->buffer == value_at(s, parameter_of(s, probe, i))->buffer)
        claims->does[kind] |= (uint64_t)1 << i;
}

struct alias_reply {
  const struct probe *probe;
  struct claims *claims;
};

static void claim_alias(const void *part, void *user) {
  const OpfxAlias *alias = part;
  const struct alias_reply *reply = user;
  if (alias->kind == OpfxAliasKindInspect ||
      (alias->kind == OpfxAliasKindView && !alias->symbol.ptr))
    for (uint32_t i = 0; i < reply->probe->buffer_count; i++)
      if (reply->probe->buffers[i].operand == alias->operand)
        reply->claims->unpacked |= (uint64_t)1 << i;
}

/// `s` is of the probe's function.
static struct claims claims_of(const struct snapshot *s,
                               const struct probe *probe) {
  uint32_t op = snapshot_find_op(s, probe->copy);
  struct claims claims = {.traps = op_at(s, op)->all & DOES_TRAP};
  SPAN_EACH (effects_in(s, extent_of(s, op)), i)
    claim_effect(&claims, s, probe, effect_at(s, i));
  for (uint32_t i = 0; i < probe->buffer_count; i++) {
    const struct value *value = value_at(s, parameter_of(s, probe, i));
    const struct buffer *buffer = buffer_at(s, value->buffer);
    claims.escaping |= (uint64_t)(buffer->escape != NONE) << i;
    claims.kept |= (uint64_t)buffer->is_kept << i;
    claims.memrefs |= (uint64_t)is_memref(value->handle) << i;
  }
  SPAN_EACH (results_of(s, op), result)
    claims.returns_memref |= is_memref(value_at(s, result)->handle);
  s->derived->provider_failed |=
      ask(probe->copy, &name_of(s, op)->by, SLOT_ALIASING, claim_alias,
          &(struct alias_reply){probe, &claims}) == ANSWER_FAILED;
  return claims;
}

//===----------------------------------------------------------------------===//
// Judging
//===----------------------------------------------------------------------===//

/// A deed is covered, left out, or else in doubt for a reason.
struct judgement {
  bool is_left_out;
  const char *doubt;
};

#define COVERED ((struct judgement){false, NULL})

static struct judgement doubt(const char *why) {
  return (struct judgement){false, why};
}

static struct judgement unless(bool is_covered, const struct deed *deed,
                               const char *why) {
  return is_covered          ? COVERED
         : deed->is_doubtful ? doubt(why)
                             : (struct judgement){true, NULL};
}

static struct judgement judge_access(const struct claims *claims,
                                     const struct deed *deed) {
  static const char descriptor[] =
      "it reads through an operand that may be a descriptor";
  uint8_t does = does_of_deed[deed->kind];
  uint64_t claimed = claims->does[deed->kind];
  struct provenance of = deed->of;
  if (claims->anywhere & does)
    return COVERED;
  if (of.loaded & claimed)
    return doubt(descriptor);
  uint64_t named = claims->does[DEED_READ] | claims->does[DEED_WRITE];
  if (deed->kind == DEED_READ && !(of.direct & claimed) &&
      ((of.direct | of.loaded) & ~claims->memrefs &
       (claims->unpacked | (named & claims->followed))))
    return doubt(descriptor);
  // State may be kept anywhere that no operand reaches.
  bool is_elsewhere = !of.direct && !of.loaded;
  return unless(
      (of.direct & claimed) ||
          ((is_elsewhere || (of.places & (PLACE_GLOBAL | PLACE_FAR))) &&
           (claims->by_name & does)),
      deed, "it is not clear which memory it uses");
}

static struct judgement judge(const struct claims *claims,
                              const struct deed *deed) {
  switch (deed->kind) {
  case DEED_CAPTURE:
    return unless(deed->of.direct & claims->kept, deed,
                  "it may keep an operand");
  case DEED_RETURN:
    return unless(!deed->of.direct || (deed->of.direct & claims->escaping),
                  deed, NULL);
  case DEED_ALLOCATE:
    // A result that is filled in may be a value that is kept in memory.
    return (struct judgement){!claims->allocates &&
                              (claims->returns_memref || !deed->is_doubtful)};
  case DEED_SYNCHRONISE:
    return unless(claims->synchronises, deed, NULL);
  case DEED_TRAP:
    return unless(claims->traps, deed, "it cannot be shown never to trap");
  case DEED_UNKNOWN:
    return doubt("it lowers to an op with unknown effects");
  default:
    return judge_access(claims, deed);
  }
}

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
  if (first_of(probe, buffers)->operand < 0)
    text_add(text, STR("a buffer that it is given indirectly"));
  else
    text_printf(text, "operand %td", first_of(probe, buffers)->operand);
}

static void report_deed(struct checker *c, const struct probe *probe,
                        const struct evidence *evidence) {
  static const struct {
    const char *verb, *fix, *untargeted_fix;
  } words[] = {
      [DEED_READ] = {"reads ", "add `read X`", "add `read`, or `read STATE`"},
      [DEED_WRITE] = {"writes ", "add `write X`",
                      "add `write`, or `write STATE`"},
      [DEED_FREE] = {"frees ", "add `free X`", "add `free`"},
      [DEED_CAPTURE] = {"keeps a pointer to ", "add `captures X`"},
      [DEED_RETURN] = {"returns a view of ", "say `view RESULT of X`"},
      [DEED_ALLOCATE] = {"returns a new buffer", "add `allocate RESULT`"},
      [DEED_SYNCHRONISE] = {"synchronises", "add `sync` or `barrier`"},
      [DEED_TRAP] = {"may trap",
                     "drop `speculatable`, or say `none` for `pure`"}};
  const struct deed *deed = &evidence->deed;
  bool has_object = deed->kind <= DEED_RETURN;
  uint32_t operand = has_object && deed->of.direct
                         ? first_of(probe, deed->of.direct)->operand + 2
                         : 0;
  struct text *text = begin_finding(
      c, "undeclared-effect", probe->op,
      deed->kind == DEED_TRAP ? SLOT_SPECULATABILITY : SLOT_EFFECTS,
      operand << 4 | deed->kind);
  if (!text)
    return;
  text_printf(text, "%s", words[deed->kind].verb);
  if (has_object)
    add_memory(text, probe, deed->of);
  text_add(text,
           STR(" once it is lowered, but its description leaves that out"));
  text_add(remark_note_on(c->r, evidence->op_name), evidence->printed);
  end_finding(c, has_object && !deed->of.direct
                     ? words[deed->kind].untargeted_fix
                     : words[deed->kind].fix);
}

/// The first line of a tool's message that speaks of an error; or the first.
static MlirStringRef gist_of(MlirStringRef message) {
  const char *at = message.length ? strstr(message.data, "error: ") : NULL;
  at = at ? at + strlen("error: ") : message.length ? message.data : "";
  return (MlirStringRef){at, strcspn(at, "\r\n")};
}

//===----------------------------------------------------------------------===//
// Accounts
//===----------------------------------------------------------------------===//

static struct author author_at(const struct snapshot *s, uint32_t op) {
  MlirOperation handle = op_at(s, op)->handle;
  return author_of(main_provider(entry_of(handle)), handle);
}

static void enter(struct auditor *a, const struct probe *probe,
                  const char *obstacle, MlirStringRef detail) {
  const struct snapshot *s = a->c.s;
  uint32_t op = probe->op, name = op_at(s, op)->name;
  struct account added = {op, author_at(s, op).line, obstacle, detail,
                          probe->count};
  uint32_t hash =
      hash_word(hash_word((uintptr_t)obstacle + 1, name), added.line);
  TABLE_EACH (&a->index, hash, i) {
    struct account *known = &a->accounts.items[i];
    if (op_at(s, known->op)->name == name && known->line == added.line &&
        known->obstacle == obstacle) {
      known->count += added.count;
      return;
    }
  }
  report_has(a->c.r, VECTOR_PUSH(&a->accounts, added) &&
                         table_insert(&a->index, hash, a->accounts.count - 1));
}

static MlirStringRef type_name_of(MlirValue value) {
  return printed_name(bridge_type_text(mlirValueGetType(value)));
}

static bool is_boxed(const struct auditor *a, MlirValue value) {
  for (size_t i = 0; i < a->boxed_types.count; i++)
    if (str_equal(a->boxed_types.items[i], type_name_of(value)))
      return true;
  return false;
}

static void keep_evidence(struct auditor *a,
                          const struct lowering_result *result,
                          const struct claims *claims,
                          const struct deed *deed) {
  struct report *r = a->c.r;
  MlirOperation copy = result->probe->copy;
  struct judgement judgement = judge(claims, deed);
  if (deed->kind == DEED_ALLOCATE && !claims->allocates &&
      !judgement.is_left_out && mlirOperationGetNumResults(copy) == 1 &&
      !is_boxed(a, mlirOperationGetResult(copy, 0)))
    report_has(r, VECTOR_PUSH(&a->boxed_types,
                              type_name_of(mlirOperationGetResult(copy, 0))));
  if (!judgement.is_left_out && !judgement.doubt)
    return;
  MlirOperation lowered = op_at(result->lowered, deed->op)->handle;
  struct text text = {0};
  text_add(&text, STR("the lowering has: "));
  add_printed(r, &text, lowered);
  report_has(
      r, VECTOR_PUSH(&a->evidence, (struct evidence){*deed, op_name_of(lowered),
                                                     report_keep(r, &text)}));
  text_free(&text);
}

static bool audit(const struct lowering_result *result, void *user) {
  struct auditor *a = user;
  if (result->obstacle) {
    struct text detail = {0};
    if (gist_of(result->message).length) {
      text_add(&detail, STR("the lowering says: "));
      add_shortened(&detail, gist_of(result->message));
    }
    enter(a, result->probe, result->obstacle, report_keep(a->c.r, &detail));
    text_free(&detail);
    return true;
  }
  if (!snapshot_take(&a->probed, result->probe->function, SNAPSHOT_DETAILED))
    return false;
  struct case_file file = {
      result->probe, claims_of(&a->probed, result->probe), {a->evidence.count}};
  for (size_t i = 0; i < result->deed_count; i++)
    if (result->deeds[i].kind <= DEED_FREE)
      file.claims.followed |= result->deeds[i].of.loaded;
  for (size_t i = 0; i < result->deed_count; i++)
    keep_evidence(a, result, &file.claims, &result->deeds[i]);
  file.evidence.end = a->evidence.count;
  return report_has(a->c.r, VECTOR_PUSH(&a->cases, file)) &&
         snapshot_is_sound(&a->probed);
}

/// To read a value that is kept in memory is not to read a buffer.
static void decide(struct auditor *a, struct case_file *file) {
  const struct probe *probe = file->probe;
  MlirBlock body = mlirOperationGetBlock(probe->copy);
  for (uint32_t i = 0; i < probe->buffer_count; i++)
    if (is_boxed(a, mlirBlockGetArgument(body, probe->buffers[i].parameter)))
      file->claims.unpacked |= (uint64_t)1 << i;
  const char *obstacle = NULL;
  MlirStringRef detail = STR("");
  SPAN_EACH (file->evidence, i) {
    const struct evidence *evidence = &a->evidence.items[i];
    struct judgement judgement = judge(&file->claims, &evidence->deed);
    if (judgement.is_left_out)
      report_deed(&a->c, probe, evidence);
    if (judgement.doubt && !obstacle) {
      obstacle = judgement.doubt;
      detail = evidence->printed;
    }
  }
  enter(a, probe, obstacle, detail);
}

static void report_account(struct checker *c, const struct account *account) {
  struct report *r = c->r;
  struct text *text =
      remark_begin(r, account->obstacle ? "not-checked" : "checked",
                   op_at(c->s, account->op)->handle);
  r->remark.numOps = account->count;
  text_printf(text, "'%.*s' is %s", OP_ARG(c->s, account->op),
              account->obstacle ? "not checked: " : "checked");
  text_printf(text, "%s", account->obstacle ? account->obstacle : "");
  if (account->detail.length)
    text_add(remark_note_on(r, STR("")), account->detail);
  c->author = author_at(c->s, account->op);
  end_finding(c, "this is its description");
}

bool check_lowering(struct report *r) {
  struct probes probes;
  struct auditor a = {{r, &probes.s}};
  bool done = probes_make(&probes, r, PROBE_DESCRIBED) &&
              lower_probes(&probes, audit, &a);
  for (size_t i = 0; done && i < a.cases.count; i++)
    decide(&a, &a.cases.items[i]);
  for (size_t i = 0; done && i < a.accounts.count; i++)
    report_account(&a.c, &a.accounts.items[i]);
  snapshot_free(&a.probed);
  VECTOR_FREE(&a.cases);
  VECTOR_FREE(&a.evidence);
  VECTOR_FREE(&a.boxed_types);
  VECTOR_FREE(&a.accounts);
  table_free(&a.index);
  checker_free(&a.c);
  probes_free(&probes);
  return done;
}
