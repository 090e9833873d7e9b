// The sets that share their memory, against arrays of flags.

#include "analysis/dependences/sets.h"
#include "check.h"

enum { SIZE = 20000, COUNT = 12 };

static uint32_t below(uint32_t end) {
  static uint64_t state;
  return (uint32_t)(hash_word(0, ++state) % end);
}

/// Of any length, and often a short one.
static struct span any_span(void) {
  uint32_t first = below(SIZE), most = SIZE - first;
  return (struct span){first, first + (below(most + 1) >> below(12))};
}

static void operations_agree_with_flags(void) {
  static bool flags[COUNT][SIZE];
  set_id ids[COUNT] = {SET_EMPTY};
  struct sets sets = sets_begin(SIZE);
  for (int i = 0; i < 3000; i++) {
    uint32_t number = below(SIZE);
    set_insert(&sets, &ids[i % 3], number);
    flags[i % 3][number] = true;
  }
  for (int round = 0; round < 3000; round++) {
    uint32_t to = 3 + below(COUNT - 3), a = below(COUNT), b = below(COUNT);
    struct span span = any_span();
    int step = round % 4;
    ids[to] = step == 0   ? set_with(&sets, ids[a], span)
              : step == 1 ? set_without(&sets, ids[a], span)
              : step == 2 ? set_union(&sets, ids[a], ids[b])
                          : set_minus(&sets, ids[a], ids[b]);
    for (uint32_t i = 0; i < SIZE; i++) {
      bool other = step < 2 ? span_has(span, i) : flags[b][i];
      flags[to][i] = step % 2 ? flags[a][i] && !other : flags[a][i] || other;
    }
    for (int query = 0; query < 8; query++) {
      uint32_t within = below(COUNT), except = below(COUNT), last = NONE;
      span = query ? any_span() : (struct span){0, SIZE};
      SPAN_EACH (span, i)
        if (flags[to][i] && flags[within][i] && !flags[except][i])
          last = i;
      struct set_filter filter = {ids[to], ids[within], ids[except]};
      CHECK_EQ(set_last(&sets, filter, span), last);
    }
  }
  CHECK(!sets.out_of_memory);
  sets_free(&sets);
}

static void two_growing_sets_unite_in_little_memory(void) {
  struct sets sets = sets_begin(SIZE);
  set_id halves[2] = {SET_EMPTY, SET_EMPTY}, both = SET_EMPTY;
  for (uint32_t i = 0; i < SIZE; i += 2) {
    set_id *half = &halves[i / 2 % 2];
    *half = set_with(&sets, *half, (struct span){i, i + 1});
    both = set_union(&sets, halves[0], halves[1]);
  }
  struct set_filter filter = {both, SET_FULL, halves[1]};
  CHECK_EQ(set_last(&sets, filter, (struct span){0, SIZE}), SIZE - 4);
  CHECK(sets.chunks.count < (size_t)SIZE * 8);
  sets_free(&sets);
}

int main(void) {
  RUN(operations_agree_with_flags);
  RUN(two_growing_sets_unite_in_little_memory);
}
