// What the tests that dominate a block say about integers.

#ifndef OPFX_ANALYSIS_IR_FACTS_H
#define OPFX_ANALYSIS_IR_FACTS_H

#include "analysis/ir/control.h"

/// That an exact sum is not negative, or else that it is not zero.
struct fact {
  struct sum sum;
  bool is_inequality;
};

/// What it means that control takes an edge whose source has a condition; with
/// `entry`, just after it came to that source by that edge. False if that is
/// not known.
bool fact_of_edge(const struct snapshot *s, uint32_t edge,
                  const struct edge *entry, struct fact *fact);

/// Whether the fact holds throughout the block. Looks at the nearest few tests.
bool fact_holds(const struct snapshot *s, struct fact fact, uint32_t block);

#endif
