// What MLIR's C API lacks, or lacks in one of the versions that opfx supports.
// The bridge holds no policy, and reaches the rest of opfx only through
// function pointers.

#ifndef OPFX_BRIDGE_BRIDGE_H
#define OPFX_BRIDGE_BRIDGE_H

#include "bridge/attach_pass.h"
#include "bridge/attributes.h"
#include "bridge/characters.h"
#include "bridge/context.h"
#include "bridge/dialect_plugin.h"
#include "bridge/edit.h"
#include "bridge/effects.h"
#include "bridge/encoding.h"
#include "bridge/external.h"
#include "bridge/irdl.h"
#include "bridge/models.h"
#include "bridge/opaque.h"
#include "bridge/ops.h"
#include "bridge/parse.h"
#include "bridge/pass.h"
#include "bridge/places.h"
#include "bridge/signature.h"
#include "bridge/structure.h"
#include "bridge/types.h"
#include "bridge/watch.h"

#endif
