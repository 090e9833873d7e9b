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

bool argument_has(MlirOperation function, intptr_t index,
                  MlirStringRef attribute) {
  MlirAttribute all = bridge_op_attribute(function, STR("arg_attrs"));
  if (!all.ptr || !mlirAttributeIsAArray(all) ||
      index >= mlirArrayAttrGetNumElements(all))
    return false;
  MlirAttribute own = mlirArrayAttrGetElement(all, index);
  return mlirAttributeIsADictionary(own) &&
         is_set(mlirDictionaryAttrGetElementByName(own, attribute));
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
                     : str_ends_with(before, STR("inaccessibleMem"))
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

uint32_t promises_in_attributes(MlirOperation op) {
  MlirAttribute effects = bridge_op_attribute(op, STR("memory_effects"));
  if (!effects.ptr)
    effects = bridge_op_attribute(op, STR("memory"));
  MlirStringRef text = effects.ptr ? bridge_attribute_text(effects) : STR("");
  uint32_t promises = str_starts_with(text, STR("#llvm.memory_effects<"))
                          ? promises_in_memory_effects(text)
                          : 0;
  if (is_set(bridge_op_attribute(op, STR("no_unwind"))) &&
      is_set(bridge_op_attribute(op, STR("will_return"))))
    promises |= OpfxPromiseReturns;
  return promises;
}

bool is_marked_as_kernel(MlirOperation op) {
  return bridge_op_attribute(op, STR("gpu.kernel")).ptr ||
         bridge_op_attribute(op, STR("nvvm.kernel")).ptr ||
         bridge_op_attribute(op, STR("rocdl.kernel")).ptr;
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
