#include "report/advice.h"

#include "analysis/memory/locations.h"
#include "interfaces/conventions.h"
#include "mlir-c/BuiltinAttributes.h"
#include "mlir-c/Opfx/Call.h"
#include "mlir-c/Opfx/Function.h"
#include "report/words.h"

/// An op with more effects than this is matched by its first ones.
enum { MOST_EFFECTS = 64 };

static struct span first_few(struct span effects) {
  if (effects.end - effects.first > MOST_EFFECTS)
    effects.end = effects.first + MOST_EFFECTS;
  return effects;
}

struct effect_pair find_conflicting_effects(const struct snapshot *s,
                                            uint32_t op, uint32_t blocker,
                                            uint8_t does) {
  struct effect_pair best = {0};
  SPAN_EACH (first_few(effects_in(s, extent_of(s, op))), i)
    SPAN_EACH (first_few(effects_of(s, blocker)), k) {
      struct effect_pair pair = {effect_at(s, i), effect_at(s, k)};
      if (!(pair.theirs->does & does) || !(pair.ours->does & DOES_ACCESS) ||
          !((pair.ours->does | pair.theirs->does) & DOES_CHANGE) ||
          !may_overlap(s, pair.ours, pair.theirs, BETWEEN_THREADS))
        continue;
      if (pair.ours->buffer == pair.theirs->buffer)
        return pair;
      if (!best.ours)
        best = pair;
    }
  return best;
}

/// The op of the snapshot that a flat reference in `op` names; or NONE.
static uint32_t find_symbol(struct report *r, uint32_t op,
                            MlirAttribute reference) {
  MlirOperation table = bridge_nearest_symbol_table(handle_of(r, op));
  if (!table.ptr || !mlirAttributeIsAFlatSymbolRef(reference))
    return NONE;
  if (r->symbols.table.ptr != table.ptr) {
    symbols_free(&r->symbols);
    report_has(r, symbols_list(&r->symbols, table));
  }
  uint32_t found =
      symbols_find(&r->symbols, mlirFlatSymbolRefAttrGetValue(reference));
  return found == NONE
             ? NONE
             : snapshot_find_op(&r->snapshot, r->symbols.ops.items[found]);
}

/// The first op in a function that makes a call of it unknown; or NONE.
static uint32_t find_unknown_in(const struct snapshot *s, uint32_t function) {
  for (uint32_t op = function + 1; op < op_at(s, function)->end;
       op = op_at(s, op)->end)
    if (op_at(s, op)->all & (DOES_UNKNOWN | DOES_SYNC))
      return first_that_does(s, op, DOES_UNKNOWN | DOES_SYNC);
  return NONE;
}

static void advise_on_call(struct report *r, struct text *text, uint32_t op) {
  const struct snapshot *s = &r->snapshot;
  OpfxCallInfo call;
  OpfxFunctionInfo function;
  if (!ask_about(s, op, SLOT_CALL, &call) || !call.callee.ptr) {
    text_add(text, STR("it is not known which function this calls"));
    return;
  }
  uint32_t callee = find_symbol(r, op, call.callee);
  mlirAttributePrint(call.callee, text_sink, text);
  if (callee == NONE || op_at(s, callee)->end == callee + 1) {
    text_printf(text,
                " has no body here, and promises too little; to say what it "
                "does, declare '%.*s' with `when .callee = ",
                OP_ARG(s, op));
    mlirAttributePrint(call.callee, text_sink, text);
    text_add(text, STR("`"));
    return;
  }
  uint32_t culprit = find_unknown_in(s, callee);
  if (!ask_about(s, callee, SLOT_FUNCTION, &function)) {
    text_printf(text, " is not known to be a function; declare '%.*s' one",
                OP_ARG(s, callee));
  } else if (function.isWeak) {
    text_add(text, STR(" may be replaced by the linker"));
  } else if (culprit == NONE) {
    text_add(text, STR(" is convergent, returns twice, or does too much for a "
                       "summary"));
  } else {
    text_printf(text, " has '%.*s'", OP_ARG(s, culprit));
    add_line(r, text, handle_of(r, culprit));
    text_add(text, op_at(s, culprit)->own & DOES_UNKNOWN
                       ? STR(", whose effects are unknown")
                       : STR(", which synchronises"));
  }
}

void advise_on_unknown(struct report *r, uint32_t op) {
  const struct snapshot *s = &r->snapshot;
  MlirOperation handle = handle_of(r, op);
  const struct provider *provider = main_provider(entry_of(handle));
  struct text *text = note_at(r, op);
  enum coverage coverage = coverage_of(handle);
  if (is_call(s, op) && coverage != COVERAGE_UNKNOWN &&
      coverage != COVERAGE_UNKNOWN_BY_CONDITION) {
    advise_on_call(r, text, op);
  } else if (!can_be_described(handle)) {
    text_add(text, STR("this MLIR lacks the op, or defines it differently, so "
                       "no declaration applies"));
  } else if (is_undescribed(s, op)) {
    text_printf(text, "declare '%.*s'%s to go further", OP_ARG(s, op),
                bridge_op_attribute(handle, STR("callee")).ptr
                    ? " with `call .callee`"
                    : "");
  } else if (is_definition(s, op)) {
    text_add(text, STR("an op that defines a symbol always counts as unknown"));
  } else if (!provider || coverage == COVERAGE_KNOWN) {
    text_add(text, STR("it may order memory, or work on after it ends"));
  } else {
    add_author(text, author_of(provider, handle));
    text_add(text,
             coverage == COVERAGE_NO_LINE_HOLDS
                 ? STR(" has no line that holds for this op")
             : coverage == COVERAGE_NO_EFFECT_CLAUSE
                 ? STR(" says nothing of its effects; add them, or `none`")
             : coverage == COVERAGE_UNDECLARED
                 ? STR(" does not know its effects")
                 : STR(" declares it `unknown`"));
  }
}

void note_escape(struct report *r, const struct effect *effect,
                 uint32_t blocker) {
  const struct buffer *buffer =
      effect ? buffer_at(&r->snapshot, effect->buffer) : NULL;
  if (!buffer || buffer->kind != BUFFER_ESCAPED || buffer->escape == blocker ||
      buffer->escape == value_at(&r->snapshot, buffer->root)->owner ||
      r->remark.numNotes == MOST_NOTES)
    return;
  struct text *text = note_at(r, buffer->escape);
  add_value(r, text, buffer->root, WORDING_FULL);
  text_add(text, STR(" escapes here, which lets other ops reach it"));
}

static bool has_unclear_origin(const struct buffer *buffer) {
  return buffer->kind == BUFFER_POINTEE || buffer->kind == BUFFER_CHOICE;
}

static void advise_on_pointee(struct report *r, struct text *text,
                              uint32_t pointer) {
  const struct snapshot *s = &r->snapshot;
  const struct value *root = value_at(s, pointer);
  uint32_t maker = root->is_argument ? NONE : root->owner;
  if (maker != NONE && !is_call(s, maker) &&
      (op_at(s, maker)->own & (DOES_READ | DOES_UNKNOWN)) == DOES_READ) {
    add_value(r, text, pointer, WORDING_FULL);
    text_add(text, STR(" comes from memory, so it may refer to anything that "
                       "has escaped"));
    return;
  }
  text_add(text, STR("nothing says what "));
  add_value(r, text, pointer, WORDING_FULL);
  text_add(text, STR(" refers to"));
  if (maker != NONE && !is_cpp_op(&r->snapshot, maker) && !is_call(s, maker) &&
      !span_size(regions_of(s, maker)))
    text_printf(text, "; give '%.*s' an `allocate` or a `view` clause",
                OP_ARG(s, maker));
}

static void add_buffer(struct report *r, struct text *text, uint32_t number) {
  const struct buffer *buffer = buffer_at(&r->snapshot, number);
  if (buffer->root != NONE)
    add_value(r, text, buffer->root, WORDING_FULL);
  else if (buffer->definition.ptr)
    text_printf(text, "@%.*s", STR_ARG(symbol_name_of(buffer->definition)));
  else
    text_add(text, STR("any global"));
}

static void advise_on_choice(struct report *r, struct text *text,
                             const struct buffer *choice) {
  add_value(r, text, choice->root, WORDING_FULL);
  SPAN_EACH (choice->choices, i) {
    text_add(text, i == choice->choices.first ? STR(" may be ") : STR(" or "));
    add_buffer(r, text, r->snapshot.choices.items[i]);
  }
}

void advise_on_alias(struct report *r, struct text *text,
                     struct effect_pair pair) {
  const struct snapshot *s = &r->snapshot;
  const struct buffer *ours = buffer_at(s, pair.ours->buffer);
  const struct buffer *theirs = buffer_at(s, pair.theirs->buffer);
  const struct buffer *vague = has_unclear_origin(theirs) ? theirs
                               : has_unclear_origin(ours) ? ours
                                                          : NULL;
  if (vague && vague->root == NONE) {
    text_add(text, STR("nothing says what memory the callee uses"));
  } else if (vague && vague->kind == BUFFER_CHOICE) {
    advise_on_choice(r, text, vague);
  } else if (vague) {
    advise_on_pointee(r, text, vague->root);
  } else if (is_parameter(ours) && is_parameter(theirs)) {
    text_add(text, STR("if the two never overlap, mark "));
    add_value(r, text, theirs->root, WORDING_FULL);
    text_add(text, STR(" with {llvm.noalias}"));
  } else if (is_parameter(ours) || is_parameter(theirs)) {
    text_add(text, STR("a caller may pass a global as an argument"));
  } else {
    text_add(text, STR("a global that is not defined here may be any global"));
  }
}

void advise_on_untargeted(struct report *r, struct text *text,
                          struct effect_pair pair) {
  const struct effect *vague =
      has_target(pair.theirs) ? pair.ours : pair.theirs;
  const struct effect *other = vague == pair.ours ? pair.theirs : pair.ours;
  if (op_at(&r->snapshot, vague->op)->flags & OP_CALL)
    text_printf(text, "the callee of '%.*s' %s memory that it is not given",
                OP_ARG(&r->snapshot, vague->op), verb_of(vague));
  else if (is_cpp_op(&r->snapshot, vague->op))
    text_printf(
        text,
        "MLIR does not say what '%.*s' %s; a declaration with `override` can",
        OP_ARG(&r->snapshot, vague->op), verb_of(vague));
  else if (vague->resource && !other->resource)
    text_printf(
        text,
        "if no value points into that resource, make it a `state`; or say "
        "`in` which resource '%.*s' works",
        OP_ARG(&r->snapshot, other->op));
  else
    text_printf(text, "say which operand or state '%.*s' %s",
                OP_ARG(&r->snapshot, vague->op), verb_of(vague));
}

/// The dictionary of the attributes that a step of an address depends on; or
/// null.
static MlirAttribute attributes_of_step(const struct address *step) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): such a key is an attribute
  MlirAttribute key = {step->step == STEP_CONTEXT ? (void *)step->key : NULL};
  return key.ptr && mlirAttributeIsADictionary(key) ? key
                                                    : (MlirAttribute){NULL};
}

/// An attribute that keeps the subscripts of two addresses from being compared,
/// since it differs; its data is null if there is none.
static MlirStringRef find_differing_attribute(const struct snapshot *s,
                                              uint32_t a, uint32_t b) {
  MlirStringRef none = {NULL, 0};
  while (a != b && a != NONE && b != NONE &&
         address_at(s, a)->parent != address_at(s, b)->parent) {
    uint32_t *deeper =
        address_at(s, a)->depth > address_at(s, b)->depth ? &a : &b;
    *deeper = address_at(s, *deeper)->parent;
  }
  if (a == NONE || b == NONE)
    return none;
  MlirAttribute sides[] = {attributes_of_step(address_at(s, a)),
                           attributes_of_step(address_at(s, b))};
  for (int side = 0; side < 2; side++)
    for (intptr_t i = 0; sides[0].ptr && sides[1].ptr &&
                         i < mlirDictionaryAttrGetNumElements(sides[side]);
         i++) {
      MlirNamedAttribute one = mlirDictionaryAttrGetElement(sides[side], i);
      MlirStringRef name = mlirIdentifierStr(one.name);
      if (mlirDictionaryAttrGetElementByName(sides[!side], name).ptr !=
          one.attribute.ptr)
        return name;
    }
  return none;
}

static void advise_on_subscripts(const struct snapshot *s, struct text *text,
                                 struct effect_pair pair) {
  MlirStringRef name =
      find_differing_attribute(s, pair.ours->address, pair.theirs->address);
  text_add(text, STR("this may be the same element; "));
  if (name.data)
    text_printf(text,
                "the addresses differ in the attribute '%.*s', so declare "
                "`ignore .%.*s` if that is no part of an address",
                STR_ARG(name), STR_ARG(name));
  else
    text_add(text,
             STR("only addresses that differ by a constant are told apart"));
}

void advise_on_same_buffer(struct report *r, struct text *text,
                           struct effect_pair pair) {
  const struct snapshot *s = &r->snapshot;
  bool exact = pair.ours->access != NONE && pair.theirs->access != NONE;
  if (op_at(s, pair.theirs->op)->flags & OP_CALL)
    text_printf(text, "its callee may %s any part of it",
                clause_of(pair.theirs));
  else if (pair.theirs->does == DOES_FREE)
    text_add(text, STR("it is freed here"));
  else if (exact && is_same_location(location_of(s, pair.ours),
                                     location_of(s, pair.theirs)))
    text_add(text, STR("this is the same element"));
  else if (exact)
    advise_on_subscripts(s, text, pair);
  else
    text_printf(text, "this may %s any part of it",
                pair.theirs->does & DOES_WRITE ? "write" : "read");
}
