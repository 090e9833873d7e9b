// Following every path from an op, through blocks and sequential regions, until
// each reaches an op that stops it. This is how the analysis knows the state of
// memory: a path is handed over as stretches of ops, and an index tells in
// logarithmic time what a stretch may do. So a walk costs by the branches
// that it takes, and never by the ops that it passes.

#ifndef OPFX_ANALYSIS_MEMORY_PATHS_H
#define OPFX_ANALYSIS_MEMORY_PATHS_H

#include "analysis/ir/changes.h"
#include "analysis/memory/effects.h"

/// How much of an address may have been defined anew along a forward path.
enum staleness { FRESH, STALE_ADDRESS, STALE_BUFFER };

/// Embedded as the first member of what the callbacks need.
struct walk {
  const struct snapshot *s;
  enum direction direction;
  /// The nearest op that ends a path, going on from position `from`; or NONE.
  uint32_t (*next_stop)(struct walk *walk, uint32_t from,
                        enum staleness staleness);
  /// Whether paths may cross these ops. They may be more than any path crosses,
  /// and then a refusal is not final.
  bool (*may_cross)(struct walk *walk, struct span ops,
                    enum staleness staleness);
  /// Told of each stop that is reached. May be null.
  void (*arrive)(struct walk *walk, uint32_t stop);
  /// Whether paths may run off the regions that share memory facts.
  bool may_leave;
  /// A path that leaves this range ends well.
  struct span lifetime;
  /// Going back to these positions makes a path stale. 0 for never.
  uint32_t address_position, buffer_position;
};

enum walk_result {
  /// Every path ended well.
  WALK_CLEAR,
  /// The last call of `may_cross` refused.
  WALK_BLOCKED,
  WALK_LEFT,
  /// There were too many branches.
  WALK_TOO_LONG,
};

/// `op` is in an ordered block, and is not itself crossed at the start. With
/// `leap`, whole nests and runs of blocks that have no stop ahead are offered
/// at once, which may cost precision and saves branches.
enum walk_result walk_paths(struct walk *walk, uint32_t op, bool leap);

/// The answer of a walk with leaps or, if they were in the way, without.
enum walk_result walk_all_paths(struct walk *walk, uint32_t op);

#endif
