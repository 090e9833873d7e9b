// A hash index over items that live elsewhere, usually in an array. It maps a
// hash to the numbers of the items that may have it; the caller compares them.
//
//   TABLE_EACH (&table, hash, i)
//     if (equal(items[i], wanted))
//       return i;

#ifndef OPFX_SUPPORT_TABLE_H
#define OPFX_SUPPORT_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TABLE_NONE UINT32_MAX

struct table_slot {
  uint32_t hash;
  /// The item's number plus one; zero if the slot is free.
  uint32_t item;
};

/// A zeroed table is empty. Reading is thread-safe while nobody writes.
struct table {
  struct table_slot *slots;
  uint32_t mask, count;
};

/// Makes room for `total` items, so that inserting them cannot fail.
bool table_reserve(struct table *table, size_t total);
/// False if memory ran out. Does not look for an equal item.
bool table_insert(struct table *table, uint32_t hash, uint32_t item);
/// Removes `item`, if it was inserted with `hash`. Ends any iteration.
void table_remove(struct table *table, uint32_t hash, uint32_t item);
void table_free(struct table *table);

/// The next item with `hash` from `*cursor`, which starts as the hash; or
/// TABLE_NONE.
static inline uint32_t table_next(const struct table *table, uint32_t hash,
                                  uint32_t *cursor) {
  while (table->slots) {
    struct table_slot slot = table->slots[(*cursor)++ & table->mask];
    if (!slot.item)
      break;
    if (slot.hash == hash)
      return slot.item - 1;
  }
  return TABLE_NONE;
}

// NOLINTBEGIN(bugprone-macro-parentheses): `item` is being declared.
#define TABLE_EACH(table, hash, item)                                          \
  for (uint32_t item##_hash = (hash), item##_cursor = item##_hash, item;       \
       (item = table_next((table), item##_hash, &item##_cursor)) !=            \
       TABLE_NONE;)
// NOLINTEND(bugprone-macro-parentheses)

/// Folds `word` into `hash`. Start from zero; any 32 bits of the result are a
/// good hash.
static inline uint64_t hash_word(uint64_t hash, uint64_t word) {
  hash = (hash ^ word) * 0x9E3779B97F4A7C15u;
  hash = (hash ^ (hash >> 32)) * 0xD1342543DE82EF95u;
  return hash ^ (hash >> 29);
}

static inline uint32_t hash_pointer(const void *pointer) {
  return (uint32_t)hash_word(0, (uintptr_t)pointer);
}

uint32_t hash_bytes(const void *data, size_t size);

#endif
