// Open addressing: a table that grows, counters in its header, and small static
// helpers.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

struct slot {
  uint32_t key, count;
};
struct table {
  struct slot *slots;
  size_t size, used, probes;
};

static const uint32_t multipliers[2] = {0x9e3779b1, 0x85ebca6b};

static size_t home(const struct table *t, uint32_t key) {
  key *= multipliers[0];
  return ((key ^ key >> 15) * multipliers[1] >> 8) & (t->size - 1);
}

static int is_crowded(const struct table *t) {
  return 4 * t->used >= 3 * t->size;
}

static struct slot *find(struct table *t, uint32_t key) {
  size_t at = home(t, key);
  while (t->slots[at].key && t->slots[at].key != key) {
    t->probes++;
    at = (at + 1) & (t->size - 1);
  }
  return &t->slots[at];
}

static void grow(struct table *t) {
  struct table old = *t;
  t->size *= 2;
  if (!(t->slots = calloc(t->size, sizeof *t->slots)))
    exit(1);
  for (size_t i = 0; i < old.size; i++)
    if (old.slots[i].key)
      *find(t, old.slots[i].key) = old.slots[i];
  free(old.slots);
}

void add(struct table *t, uint32_t key) {
  if (is_crowded(t))
    grow(t);
  struct slot *slot = find(t, key);
  if (!slot->key) {
    slot->key = key;
    slot->count = 0;
    t->used++;
  }
  slot->count++;
}

void summarise(const struct table *t, struct slot *restrict best,
               size_t *restrict once) {
  *best = (struct slot){0, 0};
  *once = 0;
  for (size_t i = 0; i < t->size; i++) {
    if (t->slots[i].count > best->count)
      *best = t->slots[i];
    if (t->slots[i].count == 1)
      ++*once;
  }
}

int main(void) {
  struct table t = {calloc(8, sizeof(struct slot)), 8, 0, 0};
  for (uint32_t i = 0; i < 5000; i++)
    add(&t, 1 + i * i % 2741);
  struct slot best;
  size_t once;
  summarise(&t, &best, &once);
  printf("%zu %zu %u %u %zu\n", t.used, t.probes, best.key, best.count, once);
  free(t.slots);
}
