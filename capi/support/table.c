#include "support/table.h"

#include "support/memory.h"

#include <string.h>

// Linear probing, at most three quarters full.

static void place(struct table *table, struct table_slot slot) {
  uint32_t at = slot.hash & table->mask;
  while (table->slots[at].item)
    at = (at + 1) & table->mask;
  table->slots[at] = slot;
}

bool table_reserve(struct table *table, size_t total) {
  size_t old_size = table->slots ? (size_t)table->mask + 1 : 0;
  if (total <= old_size / 4 * 3)
    return true;
  if (total > UINT32_MAX / 4)
    return false;
  size_t size = 16;
  while (total > size / 4 * 3)
    size *= 2;
  struct table grown = {mem_calloc(size, sizeof *grown.slots),
                        (uint32_t)(size - 1), table->count};
  if (!grown.slots)
    return false;
  for (size_t i = 0; i < old_size; i++)
    if (table->slots[i].item)
      place(&grown, table->slots[i]);
  mem_free(table->slots);
  *table = grown;
  return true;
}

bool table_insert(struct table *table, uint32_t hash, uint32_t item) {
  if (!table_reserve(table, (size_t)table->count + 1))
    return false;
  place(table, (struct table_slot){hash, item + 1});
  table->count++;
  return true;
}

void table_remove(struct table *table, uint32_t hash, uint32_t item) {
  if (!table->slots)
    return;
  struct table_slot *slots = table->slots;
  uint32_t mask = table->mask, hole = hash & mask;
  while (slots[hole].item != item + 1 || slots[hole].hash != hash) {
    if (!slots[hole].item)
      return;
    hole = (hole + 1) & mask;
  }
  // Later slots move up wherever the hole would cut them off from their home.
  for (uint32_t at = (hole + 1) & mask; slots[at].item; at = (at + 1) & mask)
    if (((at - slots[at].hash) & mask) >= ((at - hole) & mask)) {
      slots[hole] = slots[at];
      hole = at;
    }
  slots[hole].item = 0;
  table->count--;
}

void table_free(struct table *table) {
  mem_free(table->slots);
  *table = (struct table){0};
}

uint32_t hash_bytes(const void *data, size_t size) {
  uint64_t hash = size;
  for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
    uint64_t word = 0;
    size_t left = size - at;
    memcpy(&word, (const char *)data + at,
           left < sizeof word ? left : sizeof word);
    hash = hash_word(hash, word);
  }
  return (uint32_t)hash;
}
