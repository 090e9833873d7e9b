#include "bridge/form.h"

#include "mlir/CAPI/IR.h"
#include "mlir/IR/Operation.h"

using namespace mlir;

bool bridge_op_form(MlirOperation op, form_key *key) {
  Operation *operation = unwrap(op);
  size_t count = 3 + operation->getNumOperands() + operation->getNumResults();
  for (Block *successor : operation->getSuccessors())
    count += 1 + successor->getNumArguments();
  if (count > MOST_FORM_WORDS || operation->getNumRegions())
    return false;

  uint64_t hash = key->count = 0;
  auto mix = [&](uint64_t word) { hash = (hash ^ word) * 0x9E3779B97F4A7C15U; };
  auto add = [&](const void *word) {
    key->words[key->count++] = word;
    mix(reinterpret_cast<uintptr_t>(word));
  };
  add(operation->getName().getAsOpaquePointer());
  add(operation->getRawDictionaryAttrs().getAsOpaquePointer());
  for (OpOperand &operand : operation->getOpOperands())
    add(operand.get().getType().getAsOpaquePointer());
  add(nullptr);
  for (OpResult result : operation->getOpResults())
    add(result.getType().getAsOpaquePointer());
  for (Block *successor : operation->getSuccessors()) {
    add(nullptr);
    for (BlockArgument argument : successor->getArguments())
      add(argument.getType().getAsOpaquePointer());
  }
  // MLIR's hash of many properties costs more than the answers that it would
  // find. ODS stores the attributes first; after them there may be padding.
  size_t room = operation->getPropertiesStorageSize() / sizeof(uint64_t);
  size_t attributes =
      std::min(room, operation->getName().getAttributeNames().size());
  if (room && !attributes)
    mix(operation->hashProperties());
  for (size_t i = 0; i < attributes; i++) {
    uint64_t word;
    memcpy(&word, operation->getPropertiesStorage().as<uint64_t *>() + i,
           sizeof word);
    mix(word);
  }
  key->hash = hash >> 32;
  return true;
}
