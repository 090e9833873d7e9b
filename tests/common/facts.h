// Spells the answer of any built-in interface, from its layout.

#ifndef OPFX_TESTS_FACTS_H
#define OPFX_TESTS_FACTS_H

#include "answers.h"

static inline bool is_zero(const char *bytes, size_t size) {
  while (size && !bytes[size - 1])
    size--;
  return !size;
}

static inline size_t item_size(const OpfxField *field) {
  switch (field->kind) {
  case OpfxFieldKindBool:
    return sizeof(bool);
  case OpfxFieldKindInt32:
    return sizeof(int32_t);
  case OpfxFieldKindStringRef:
    return sizeof(MlirStringRef);
  case OpfxFieldKindStruct:
    return field->layout->size;
  default:
    return sizeof(int64_t);
  }
}

/// `7`, `o1` or `4*o1`. One that only marks where a map's operands start is
/// `@o1`.
static inline void spell_term(struct spelling *s, const OpfxTerm *term) {
  if (term->operand < 0 || (!term->factor && !term->operand)) {
    spell_number(s, "", term->factor);
    return;
  }
  if (term->factor && term->factor != 1)
    spell_number(s, "", term->factor);
  spell_number(s,
               term->factor == 1 ? "o"
               : term->factor    ? "*o"
                                 : "@o",
               term->operand);
}

/// `FIRST+COUNT`, and `...SEGMENT` if it is variadic.
static inline void spell_operands(struct spelling *s,
                                  const OpfxOperands *range) {
  spell_number(s, "", range->first);
  spell_number(s, "+", range->count);
  if (range->isVariadic)
    spell_number(s, "...", range->segment);
}

static inline void spell_fields(struct spelling *s, const OpfxLayout *layout,
                                const char *answer);

static inline void spell_one(struct spelling *s, const OpfxField *field,
                             const void *item) {
  if (field->kind == OpfxFieldKindInt32) {
    spell_number(s, "", *(const int32_t *)item);
  } else if (field->kind == OpfxFieldKindInt64) {
    spell_number(s, "", *(const int64_t *)item);
  } else if (field->kind == OpfxFieldKindStringRef) {
    buffer_add(*(const MlirStringRef *)item, &s->text);
  } else if (field->kind == OpfxFieldKindAttribute) {
    mlirAttributePrint(*(const MlirAttribute *)item, buffer_add, &s->text);
  } else if (field->kind == OpfxFieldKindType) {
    mlirTypePrint(*(const MlirType *)item, buffer_add, &s->text);
  } else if (field->kind == OpfxFieldKindResource) {
    buffer_add(opfxResourceGetName(*(const MlirSideEffectResource *)item),
               &s->text);
  } else if (!strcmp(field->layout->name, "OpfxTerm")) {
    spell_term(s, item);
  } else if (!strcmp(field->layout->name, "OpfxOperands")) {
    spell_operands(s, item);
  } else {
    spell_fields(s, field->layout, item);
  }
}

static inline bool is_default(const OpfxField *field, const void *item) {
  if (field->kind == OpfxFieldKindStringRef)
    return !((const MlirStringRef *)item)->length;
  if (field->kind == OpfxFieldKindResource)
    return ((const MlirSideEffectResource *)item)->ptr ==
           mlirSideEffectsDefaultResourceGet().ptr;
  if (field->kind == OpfxFieldKindInt64 && *(const int64_t *)item == -1)
    return true;
  if (field->layout && !strcmp(field->layout->name, "OpfxOperands"))
    return !((const OpfxOperands *)item)->count &&
           !((const OpfxOperands *)item)->isVariadic;
  return is_zero(item, item_size(field));
}

/// Leaves out the fields that are empty, zero or, for a position, -1.
static inline void spell_fields(struct spelling *s, const OpfxLayout *layout,
                                const char *answer) {
  const char *gap = "";
  spell(s, "{");
  for (intptr_t k = 0; k < layout->numFields; k++) {
    const OpfxField *field = &layout->fields[k];
    const char *items = answer + field->offset;
    intptr_t count = field->isArray
                         ? *(const intptr_t *)(answer + field->countOffset)
                         : !is_default(field, items);
    if (!count)
      continue;
    spell(s, gap);
    spell(s, field->name);
    gap = " ";
    if (field->kind == OpfxFieldKindBool)
      continue;
    items = field->isArray ? *(const char *const *)items : items;
    for (intptr_t i = 0; i < count; i++) {
      spell(s, i ? "," : "=");
      spell_one(s, field, items + i * item_size(field));
    }
  }
  spell(s, "}");
}

struct fact_spelling {
  struct spelling s;
  const OpfxLayout *layout;
};

static inline void spell_part(const void *part, void *user) {
  struct fact_spelling *to = user;
  CHECK_EQ(*(const size_t *)part, to->layout->size);
  spell_fields(&to->s, to->layout, part);
}

/// The parts in braces; or "unknown" or "failed". Lasts until the next call.
static inline const char *facts(MlirOperation op, OpfxInterface iface) {
  static struct fact_spelling to;
  to.layout = opfxInterfaceGetLayout(iface);
  to.s.text.length = 0;
  to.s.text.data[0] = 0;
  OpfxOutcome outcome = opfxInterfaceQuery(iface, op, spell_part, &to);
  return outcome == OpfxOutcomeKnown     ? to.s.text.data
         : outcome == OpfxOutcomeUnknown ? "unknown"
                                         : "failed";
}

static inline OpfxInterface interface_named(const char *name) {
  for (intptr_t i = 0;; i++) {
    OpfxInterface iface = opfxInterfaceGetBuiltin(i);
    if (!iface.ptr)
      check_failed(__FILE__, __LINE__, name);
    if (mlirStringRefEqual(opfxInterfaceGetName(iface), ref(name)))
      return iface;
  }
}

// IR around an op called my.op. Besides those of parse_op, the values are %c,
// an i1; %x, an f32; %w, an i32; and %zero, %one and %true, which are constant.

#define VALUES                                                                 \
  "%c, %x, %w = \"test.values\"() : () -> (i1, f32, i32)\n"                    \
  "%zero = arith.constant 0 : index\n%one = arith.constant 1 : index\n"        \
  "%true = arith.constant true\n"
#define OP(operands, attributes, type)                                         \
  "\"my.op\"(" operands ") " attributes " : " type
#define REGION(arguments, yielded, types)                                      \
  "{ ^entry(" arguments "): \"my.yield\"(" yielded ") : (" types ") -> () }"
#define EMPTY_REGION REGION("", "", "")
#define WITH(regions, attributes) "(" regions ") " attributes
/// Its block is followed by ^a(index) and ^b.
#define LAST(op)                                                               \
  "\"test.body\"() ({ " op "\n^a(%a: index): \"test.end\"() : () -> ()\n"      \
  "^b: \"test.end\"() : () -> () }) : () -> ()"

static inline MlirModule parse_with_values(struct fixture *f, const char *ir) {
  char text[1800];
  (void)snprintf(text, sizeof text, "%s%s", VALUES, ir);
  return parse_op(f, text);
}

#endif
