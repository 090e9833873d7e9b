// What the checks of loops and of branches share.

#ifndef OPFX_INTERFACES_REGIONS_H
#define OPFX_INTERFACES_REGIONS_H

#include "interfaces/types.h"

static inline MlirBlock entry_block(MlirOperation op, intptr_t region) {
  return mlirRegionGetFirstBlock(mlirOperationGetRegion(op, region));
}

/// The terminator of a region of one block, if a user described it as one that
/// only yields. Otherwise null, since it may leave in another way.
MlirOperation described_yield(MlirOperation op, intptr_t region);

#endif
