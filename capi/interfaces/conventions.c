#include "interfaces/conventions.h"

#include "bridge/bridge.h"
#include "mlir-c/BuiltinAttributes.h"
#include "mlir-c/Opfx/Function.h"
#include "support/text.h"

static MlirStringRef string_attribute(MlirOperation op, MlirStringRef name) {
  MlirAttribute value = bridge_op_attribute(op, name);
  return value.ptr && mlirAttributeIsAString(value)
             ? mlirStringAttrGetValue(value)
             : (MlirStringRef){NULL, 0};
}

bool is_set(MlirAttribute attribute) {
  return attribute.ptr &&
         (!mlirAttributeIsABool(attribute) || mlirBoolAttrGetValue(attribute));
}

intptr_t parameter_count(MlirOperation function) {
  MlirBlock entry =
      mlirOperationGetNumRegions(function)
          ? mlirRegionGetFirstBlock(mlirOperationGetRegion(function, 0))
          : (MlirBlock){NULL};
  return entry.ptr ? mlirBlockGetNumArguments(entry) : 0;
}

MlirStringRef symbol_name_of(MlirOperation op) {
  return string_attribute(op, STR("sym_name"));
}

bool has_private_visibility(MlirOperation op) {
  return str_equal(string_attribute(op, STR("sym_visibility")), STR("private"));
}

/// Zero if the attribute is null or no array.
static intptr_t count_elements(MlirAttribute array) {
  return array.ptr && mlirAttributeIsAArray(array)
             ? mlirArrayAttrGetNumElements(array)
             : 0;
}

/// `dictionaries` is an op's `arg_attrs` or `res_attrs`, or null.
static bool entry_has(MlirAttribute dictionaries, intptr_t index,
                      MlirStringRef attribute) {
  if (index >= count_elements(dictionaries))
    return false;
  MlirAttribute own = mlirArrayAttrGetElement(dictionaries, index);
  return mlirAttributeIsADictionary(own) &&
         is_set(mlirDictionaryAttrGetElementByName(own, attribute));
}

intptr_t count_argument_attributes(MlirOperation function) {
  return count_elements(bridge_op_attribute(function, STR("arg_attrs")));
}

MlirAttribute attributes_of_argument(MlirOperation function, intptr_t index) {
  MlirAttribute all = bridge_op_attribute(function, STR("arg_attrs"));
  MlirAttribute own = index >= 0 && index < count_elements(all)
                          ? mlirArrayAttrGetElement(all, index)
                          : (MlirAttribute){NULL};
  return own.ptr && mlirAttributeIsADictionary(own) &&
                 mlirDictionaryAttrGetNumElements(own)
             ? own
             : (MlirAttribute){NULL};
}

bool argument_has(MlirOperation function, intptr_t index,
                  MlirStringRef attribute) {
  return entry_has(bridge_op_attribute(function, STR("arg_attrs")), index,
                   attribute);
}

/// Whether the op sets the attribute, or lists LLVM's word for it in
/// `passthrough`.
static bool is_marked(MlirOperation op, MlirStringRef attribute,
                      MlirStringRef word) {
  if (is_set(bridge_op_attribute(op, attribute)))
    return true;
  MlirAttribute words = bridge_op_attribute(op, STR("passthrough"));
  for (intptr_t i = 0, n = count_elements(words); i < n; i++) {
    MlirAttribute one = mlirArrayAttrGetElement(words, i);
    if (mlirAttributeIsAString(one) &&
        str_equal(mlirStringAttrGetValue(one), word))
      return true;
  }
  return false;
}

bool is_marked_convergent(MlirOperation op) {
  return is_marked(op, STR("convergent"), STR("convergent"));
}

bool is_marked_returns_twice(MlirOperation op) {
  return is_marked(op, STR("returns_twice"), STR("returns_twice"));
}

static bool has_operand_bundles(MlirOperation call) {
  MlirAttribute sizes = bridge_op_attribute(call, STR("op_bundle_sizes"));
  return sizes.ptr && mlirAttributeIsADenseI32Array(sizes) &&
         mlirDenseArrayGetNumElements(sizes);
}

static bool must_be_tail_call(MlirOperation call) {
  MlirAttribute kind = bridge_op_attribute(call, STR("TailCallKind"));
  return kind.ptr &&
         str_ends_with(bridge_attribute_text(kind), STR("musttail>"));
}

/// `text` is as in `<other = read, argMem = none, inaccessibleMem = none>`. A
/// class of memory that we do not know counts as other memory.
static uint32_t promises_in_memory_effects(MlirStringRef text) {
  uint32_t broken = 0, seen = 0;
  const char *end = text.data + text.length;
  for (const char *at = text.data; (at = memmem(at, end - at, " = ", 3));
       at += 3) {
    MlirStringRef before = {text.data, at - text.data},
                  after = {at + 3, end - at - 3};
    uint32_t reads = str_ends_with(before, STR("argMem"))
                         ? OpfxPromiseNoArgumentReads
                     : str_ends_with(before, STR("inaccessibleMem")) ||
                             str_ends_with(before, STR("targetMem0")) ||
                             str_ends_with(before, STR("targetMem1"))
                         ? OpfxPromiseNoStateReads
                         : OpfxPromiseNoOtherReads;
    uint32_t writes = reads << 1;
    seen |= reads | writes;
    if (str_starts_with(after, STR("write")))
      broken |= writes;
    else if (str_starts_with(after, STR("read")) &&
             !str_starts_with(after, STR("readwrite")))
      broken |= reads;
    else if (!str_starts_with(after, STR("none")))
      broken |= reads | writes;
  }
  return seen & ~broken;
}

static uint32_t promises_about_memory(MlirOperation op) {
  if (is_marked(op, STR("llvm.readnone"), STR("readnone")))
    return OpfxPromiseReturns - 1;
  MlirAttribute effects = bridge_op_attribute(op, STR("memory_effects"));
  if (!effects.ptr)
    effects = bridge_op_attribute(op, STR("memory"));
  MlirStringRef text = effects.ptr ? bridge_attribute_text(effects) : STR("");
  return str_starts_with(text, STR("#llvm.memory_effects<"))
             ? promises_in_memory_effects(text)
             : 0;
}

bool is_copied_argument(MlirOperation function, intptr_t index) {
  MlirAttribute all = bridge_op_attribute(function, STR("arg_attrs"));
  return entry_has(all, index, STR("llvm.byval")) ||
         entry_has(all, index, STR("llvm.inalloca")) ||
         entry_has(all, index, STR("llvm.preallocated"));
}

bool copies_an_argument(MlirOperation op) {
  for (intptr_t i = 0, n = count_argument_attributes(op); i < n; i++)
    if (is_copied_argument(op, i))
      return true;
  return false;
}

uint32_t promises_in_attributes(MlirOperation op) {
  uint32_t promises = promises_about_memory(op);
  if ((promises & OpfxPromiseNoArgumentReads) && copies_an_argument(op))
    promises &= ~OpfxPromiseNoArgumentReads;
  if (is_marked(op, STR("no_unwind"), STR("nounwind")) &&
      is_marked(op, STR("will_return"), STR("willreturn")))
    promises |= OpfxPromiseReturns;
  MlirAttribute results = bridge_op_attribute(op, STR("res_attrs"));
  if (count_elements(results) == 1 &&
      entry_has(results, 0, STR("llvm.noalias")))
    promises |= OpfxPromiseReturnsNew;
  return promises && (is_marked_convergent(op) || is_marked_returns_twice(op))
             ? 0
             : promises;
}

struct call_marks read_call_marks(MlirOperation call) {
  return (struct call_marks){
      promises_in_attributes(call),
      has_operand_bundles(call) || must_be_tail_call(call),
      is_marked_convergent(call), is_marked_returns_twice(call),
      copies_an_argument(call)};
}

bool is_marked_as_kernel(MlirOperation op, bool is_cpp) {
  const MlirStringRef names[] = {STR("gpu.kernel"), STR("nvvm.kernel"),
                                 STR("rocdl.kernel")};
  // No C++ op has such a property, and a search of the properties is slow.
  for (size_t i = 0; i < sizeof names / sizeof *names; i++)
    if (is_cpp ? mlirOperationGetDiscardableAttributeByName(op, names[i]).ptr
               : bridge_op_attribute(op, names[i]).ptr)
      return true;
  return false;
}

static bool contains(MlirStringRef text, const char *part) {
  return memmem(text.data, text.length, part, strlen(part));
}

static bool says_no_inline(MlirStringRef text) {
  return contains(text, "noinline") || contains(text, "no_inline");
}

/// As in `no_inline`, `noinline = true`, `passthrough = ["noinline"]` and
/// `inline_kind = #x.inline<never>`.
bool is_marked_no_inline(MlirOperation op) {
  MlirAttribute all = bridge_op_attributes(op, NULL, NULL);
  for (intptr_t i = 0, n = mlirDictionaryAttrGetNumElements(all); i < n; i++) {
    MlirNamedAttribute one = mlirDictionaryAttrGetElement(all, i);
    MlirStringRef name = mlirIdentifierStr(one.name);
    if (!contains(name, "inline") && !contains(name, "passthrough"))
      continue;
    MlirStringRef value = bridge_attribute_text(one.attribute);
    if (says_no_inline(name)
            ? !str_equal(value, STR("false"))
            : says_no_inline(value) || contains(value, "never"))
      return true;
  }
  return false;
}

void drop_alias_promises(MlirOperation access) {
  const MlirStringRef names[] = {STR("tbaa"), STR("alias_scopes"),
                                 STR("noalias_scopes"), STR("access_groups")};
  for (size_t i = 0; i < sizeof names / sizeof *names; i++)
    bridge_op_drop_attribute(access, names[i]);
}
