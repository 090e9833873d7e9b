#include "mlir-c/Opfx/Sync.h"

#include "interfaces/ask.h"
#include "interfaces/layout.h"
#include "mlir-c/Opfx/Deferred.h"
#include "support/arena.h"

static bool is_scope(OpfxSyncScope scope) {
  return (unsigned)scope <= OpfxSyncScopeSystem &&
         (unsigned)scope % OpfxSyncScopeThread == 0;
}

static const char *check_sync(MlirOperation op, void *part) {
  OpfxSync *sync = part;
  if (sync->maxScope && !sync->minScope)
    sync->minScope = OpfxSyncScopeThread;
  if (!is_scope(sync->minScope) || !is_scope(sync->maxScope))
    return "a scope that is no OpfxSyncScope";
  if (sync->minScope > sync->maxScope)
    return "a minimum scope above the maximum";
  if (sync->barrier && (!sync->maxScope || sync->minScope != sync->maxScope))
    return "a barrier whose minimum and maximum are not one scope";
  if (sync->numMemorySpaces && (sync->barrier || !sync->maxScope))
    return "memory spaces with `barrier`, or with no scope";
  return NULL;
}

#define ANSWER OpfxSync
static const OpfxField fields[] = {
    FIELD(minScope, Int32), FIELD(maxScope, Int32), FIELD(barrier, Bool),
    FIELD(convergent, Bool),
    ARRAY_FIELD(memorySpaces, numMemorySpaces, StringRef, NULL)};

const struct descriptor sync_interface = {
    INTERFACE(SYNC, Sync, getSync),
    .topic = "synchronisation",
    .two_parts = "two answers",
    .layout = LAYOUT(OpfxSync, fields),
    .first_size = offsetof(OpfxSync, numMemorySpaces),
    .check = check_sync};

EXPORT_INTERFACE(Sync, sync_interface)

struct kept_sync {
  OpfxSync sync;
  struct arena arena;
};

static void keep_sync(const void *part, void *user) {
  struct kept_sync *kept = user;
  kept->sync = *(const OpfxSync *)part;
  // With its spaces left out, the answer promises less.
  if (!layout_keep(&sync_interface.layout, &kept->sync, &kept->arena))
    kept->sync.numMemorySpaces = 0;
}

OpfxOutcome opfxSyncQuery(MlirOperation op, OpfxSyncCallback callback,
                          void *userData) {
  struct kept_sync kept = {0};
  OpfxOutcome outcome = opfxInterfaceQuery(opfxSyncInterfaceGet(), op,
                                           callback ? keep_sync : NULL, &kept);
  if (callback && outcome == OpfxOutcomeKnown &&
      (kept.sync.maxScope || kept.sync.convergent))
    callback(&kept.sync, userData);
  arena_free(&kept.arena);
  return outcome;
}

void opfxDeferredAnswerSetSync(OpfxDeferredAnswer answer,
                               const OpfxSync *sync) {
  opfxDeferredAnswerAdd(answer, opfxSyncInterfaceGet(), sync);
}
