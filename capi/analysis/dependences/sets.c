#include "analysis/dependences/sets.h"

#include <string.h>

enum { WIDTH = 8, LEAF_BITS = 32 * WIDTH };

/// A result that took fewer steps than this is not remembered. Most results are
/// needed only once, and would keep the memos from fitting in a cache.
enum { LEAST_STEPS = 8 };

/// In a leaf, bits; above, the subtrees. A chunk's id is its place plus two.
struct set_chunk {
  uint32_t parts[WIDTH];
};

/// The third operand in the memo of an operation on two sets.
enum { UNION = -1, MINUS = -2 };

struct set_memo {
  set_id operands[3], result;
};

struct sets sets_begin(uint32_t end) {
  struct sets sets = {0};
  for (uint64_t size = LEAF_BITS; size < end; size *= WIDTH)
    sets.height++;
  return sets;
}

void sets_free(struct sets *sets) {
  VECTOR_FREE(&sets->chunks);
  VECTOR_FREE(&sets->memos);
  table_free(&sets->memo_index);
}

//===----------------------------------------------------------------------===//
// Chunks and memos
//===----------------------------------------------------------------------===//

/// How many numbers each part of a chunk covers.
static uint64_t part_size(unsigned height) {
  return (uint64_t)32 << 3 * height;
}

static struct set_chunk chunk_of(const struct sets *sets, set_id set,
                                 unsigned height) {
  if (set > SET_FULL)
    return sets->chunks.items[set - 2];
  struct set_chunk chunk;
  for (int i = 0; i < WIDTH; i++)
    chunk.parts[i] = height ? set : -set;
  return chunk;
}

static set_id add_chunk(struct sets *sets, struct set_chunk chunk) {
  if (sets->chunks.count < INT32_MAX && VECTOR_PUSH(&sets->chunks, chunk))
    return sets->chunks.count + 1;
  sets->out_of_memory = true;
  return SET_EMPTY;
}

/// A set with that chunk. It is `a` or `b` if either will do.
static set_id set_for(struct sets *sets, struct set_chunk chunk,
                      unsigned height, set_id a, set_id b) {
  set_id existing[] = {SET_EMPTY, SET_FULL, a, b};
  for (int i = 0; i < 4; i++) {
    struct set_chunk other = chunk_of(sets, existing[i], height);
    if (!memcmp(&chunk, &other, sizeof chunk))
      return existing[i];
  }
  return add_chunk(sets, chunk);
}

static uint32_t hash_memo(const struct set_memo *memo) {
  const set_id *operands = memo->operands;
  return hash_word(hash_word(0, operands[0]),
                   (uint64_t)operands[1] << 32 | operands[2]);
}

/// Sets the memo's result, if its operands have been seen.
static bool recall(const struct sets *sets, struct set_memo *memo) {
  TABLE_EACH (&sets->memo_index, hash_memo(memo), i)
    if (!memcmp(sets->memos.items[i].operands, memo->operands,
                sizeof memo->operands)) {
      memo->result = sets->memos.items[i].result;
      return true;
    }
  return false;
}

/// `start` is what `steps` was when the work on the result began.
static void remember(struct sets *sets, struct set_memo memo, size_t start) {
  if (sets->steps - start < LEAST_STEPS)
    return;
  sets->out_of_memory |=
      !VECTOR_PUSH(&sets->memos, memo) ||
      !table_insert(&sets->memo_index, hash_memo(&memo), sets->memos.count - 1);
}

/// Those of `numbers` that are in a part of a chunk, counted from its start.
static struct span in_part(struct span numbers, unsigned height, int part) {
  uint64_t size = part_size(height), first = size * part;
  if (numbers.end <= first || numbers.first >= first + size)
    return (struct span){0, 0};
  return (struct span){numbers.first > first ? numbers.first - first : 0,
                       numbers.end - first < size ? numbers.end - first : size};
}

static uint32_t bits_for(struct span bits) {
  return ((uint64_t)1 << bits.end) - ((uint64_t)1 << bits.first);
}

//===----------------------------------------------------------------------===//
// Operations
//===----------------------------------------------------------------------===//

// NOLINTBEGIN(misc-no-recursion): a tree has at most nine levels

void set_insert(struct sets *sets, set_id *set, uint32_t number) {
  // Room first, since `set` comes to point into the chunks.
  sets->out_of_memory |=
      !VECTOR_RESERVE(&sets->chunks, sets->chunks.count + sets->height + 1);
  for (unsigned height = sets->height + 1; height-- > 0;) {
    if (*set == SET_EMPTY && !sets->out_of_memory)
      *set = add_chunk(sets, (struct set_chunk){0});
    if (sets->out_of_memory)
      return;
    uint32_t *parts = sets->chunks.items[*set - 2].parts;
    set = &parts[number / part_size(height) % WIDTH];
  }
  *set |= 1u << number % 32;
}

/// `filling` is SET_FULL to add the numbers, and SET_EMPTY to take them out.
static set_id fill(struct sets *sets, set_id set, unsigned height,
                   struct span numbers, set_id filling) {
  if (set == filling || !span_size(numbers))
    return set;
  if (span_size(numbers) == WIDTH * part_size(height))
    return filling;
  struct set_chunk chunk = chunk_of(sets, set, height);
  for (int i = 0; i < WIDTH; i++) {
    struct span part = in_part(numbers, height, i);
    if (height)
      chunk.parts[i] = fill(sets, chunk.parts[i], height - 1, part, filling);
    else if (filling == SET_FULL)
      chunk.parts[i] |= bits_for(part);
    else
      chunk.parts[i] &= ~bits_for(part);
  }
  return set_for(sets, chunk, height, set, set);
}

set_id set_with(struct sets *sets, set_id set, struct span numbers) {
  return fill(sets, set, sets->height, numbers, SET_FULL);
}

set_id set_without(struct sets *sets, set_id set, struct span numbers) {
  return fill(sets, set, sets->height, numbers, SET_EMPTY);
}

static set_id combine(struct sets *sets, int operation, set_id a, set_id b,
                      unsigned height) {
  if (b == SET_EMPTY)
    return a;
  if (a == b || a == SET_EMPTY || b == SET_FULL)
    return operation == UNION ? b : SET_EMPTY;
  if (a == SET_FULL && operation == UNION)
    return a;
  struct set_memo memo = {{a, b, operation}};
  size_t start = sets->steps++;
  if (sets->out_of_memory || (height && recall(sets, &memo)))
    return memo.result;
  struct set_chunk x = chunk_of(sets, a, height), y = chunk_of(sets, b, height);
  for (int i = 0; i < WIDTH; i++)
    x.parts[i] =
        height ? combine(sets, operation, x.parts[i], y.parts[i], height - 1)
        : operation == UNION ? x.parts[i] | y.parts[i]
                             : x.parts[i] & ~y.parts[i];
  memo.result = set_for(sets, x, height, a, b);
  remember(sets, memo, start);
  return memo.result;
}

set_id set_union(struct sets *sets, set_id a, set_id b) {
  return combine(sets, UNION, a, b, sets->height);
}

set_id set_minus(struct sets *sets, set_id a, set_id b) {
  return combine(sets, MINUS, a, b, sets->height);
}

/// Remembers the subtrees in which nothing passes.
static uint32_t find_last(struct sets *sets, struct set_filter filter,
                          unsigned height, struct span numbers) {
  if (!span_size(numbers) || filter.wanted == SET_EMPTY ||
      filter.within == SET_EMPTY || filter.except == SET_FULL ||
      filter.except == filter.wanted || filter.except == filter.within)
    return NONE;
  struct set_memo memo = {{filter.wanted, filter.within, filter.except}};
  size_t start = sets->steps++;
  bool is_memoised = height && span_size(numbers) == WIDTH * part_size(height);
  if (is_memoised && recall(sets, &memo))
    return NONE;
  struct set_chunk wanted = chunk_of(sets, filter.wanted, height),
                   within = chunk_of(sets, filter.within, height),
                   except = chunk_of(sets, filter.except, height);
  for (int i = WIDTH; i-- > 0;) {
    struct set_filter part = {wanted.parts[i], within.parts[i],
                              except.parts[i]};
    struct span inside = in_part(numbers, height, i);
    uint32_t found = NONE;
    if (height) {
      found = find_last(sets, part, height - 1, inside);
    } else {
      uint32_t bits = part.wanted & part.within & ~part.except;
      if ((bits &= bits_for(inside)))
        found = 31 - __builtin_clz(bits);
    }
    if (found != NONE)
      return part_size(height) * i + found;
  }
  if (is_memoised)
    remember(sets, memo, start);
  return NONE;
}

// NOLINTEND(misc-no-recursion)

uint32_t set_last(struct sets *sets, struct set_filter filter,
                  struct span numbers) {
  return sets->out_of_memory ? NONE
                             : find_last(sets, filter, sets->height, numbers);
}
