#include "analysis/ir/reach.h"

#include "analysis/build.h"

enum { MOST_WIDENINGS = 8 };

static struct reach join(struct reach a, struct reach b) {
  return (struct reach){a.least < b.least ? a.least : b.least,
                        a.greatest > b.greatest ? a.greatest : b.greatest};
}

bool build_reach(struct snapshot *s) {
  size_t count = s->blocks.count;
  for (uint32_t i = 0; i < count; i++) {
    struct block *block = block_at(s, i);
    block->exits = !span_size(block->successors) ||
                   (op_at(s, block->last)->own & DOES_UNKNOWN);
  }
  for (int direction = BACKWARD; s->edges.count && direction <= FORWARD;
       direction++) {
    struct reach *tree = ARENA_NEW(&s->arena, struct reach, 2 * count);
    if (!tree)
      return false;
    for (uint32_t i = 0; i < count; i++) {
      const struct block *block = block_at(s, i);
      struct reach reach = {NONE,
                            direction == FORWARD && block->exits ? NONE : 0};
      SPAN_EACH (neighbours_of(block, direction), place) {
        uint32_t other = neighbour_at(s, place, direction);
        reach = join(reach, (struct reach){other, other});
      }
      tree[count + i] = reach;
    }
    for (size_t i = count - 1; i > 0; i--)
      tree[i] = join(tree[2 * i], tree[2 * i + 1]);
    s->reach[direction] = tree;
  }
  return true;
}

struct reach reach_of(const struct snapshot *s, struct span blocks,
                      enum direction direction) {
  const struct reach *tree = s->reach[direction];
  struct reach reach = {NONE, 0};
  for (size_t low = blocks.first + s->blocks.count,
              high = blocks.end + s->blocks.count;
       low < high; low /= 2, high /= 2) {
    if (low & 1)
      reach = join(reach, tree[low++]);
    if (high & 1)
      reach = join(reach, tree[--high]);
  }
  return reach;
}

bool ops_between(const struct snapshot *s, uint32_t from, uint32_t to,
                 enum direction direction, struct span *ops) {
  bool forward = direction == FORWARD;
  struct span sources =
      forward ? (struct span){from, to} : (struct span){to + 1, from + 1};
  for (int i = 0; s->edges.count && i < MOST_WIDENINGS; i++) {
    struct reach reach = reach_of(s, sources, direction);
    if (forward ? reach.greatest > to : reach.least < to)
      return false;
    struct span between = forward ? (struct span){reach.least, to}
                                  : (struct span){to + 1, reach.greatest + 1};
    if (between.first < sources.first || between.end > sources.end) {
      sources = between;
      continue;
    }
    const struct block *start = block_at(s, from);
    uint32_t here = forward ? start->ops.end : start->ops.first;
    *ops = between.first < between.end
               ? (struct span){block_at(s, between.first)->ops.first,
                               block_at(s, between.end - 1)->ops.end}
               : (struct span){here, here};
    return true;
  }
  return false;
}
