#include "interfaces/regions.h"

#include "interfaces/speculatability.h"

MlirOperation described_yield(MlirOperation op, intptr_t region) {
  MlirBlock block = entry_block(op, region);
  MlirOperation none = {NULL},
                last = block.ptr && !mlirBlockGetNextInRegion(block).ptr
                           ? mlirBlockGetTerminator(block)
                           : none;
  const struct entry *entry = last.ptr ? entry_of(last) : NULL;
  if (!entry || !(entry->traits & OpfxTraitTerminator) ||
      entry->providers[SLOT_TERMINATOR])
    return none;
  struct describers by = describers_with(entry);
  MlirSpeculatability speculatability;
  ask_speculatability(last, &by, &speculatability);
  return speculatability == MlirSpeculatabilitySpeculatable ? last : none;
}
