// A growing array that may start in storage of the caller's.
//
//   VECTOR(int) numbers = {0};            // starts empty
//   int room[8];
//   VECTOR(int) few = VECTOR_IN(room);    // allocates only past eight
//   if (!VECTOR_PUSH(&numbers, 1)) ...    // out of memory; nothing changed
//   VECTOR_FREE(&numbers);
//
// The macros evaluate the vector more than once.

#ifndef OPFX_SUPPORT_VECTOR_H
#define OPFX_SUPPORT_VECTOR_H

#include "support/memory.h"

#define VECTOR(type)                                                           \
  struct {                                                                     \
    __typeof__(type) *items;                                                   \
    size_t count, capacity;                                                    \
    bool owned;                                                                \
  }

#define VECTOR_IN(array) {(array), 0, sizeof(array) / sizeof *(array), false}

/// Makes room for `total` items; false if memory ran out.
#define VECTOR_RESERVE(v, total)                                               \
  ((size_t)(total) <= (v)->capacity ||                                         \
   vector_grow((void *)&(v)->items, &(v)->capacity, &(v)->owned, (total),      \
               sizeof(__typeof__(*(v)->items))))

/// Appends an item; false if memory ran out.
#define VECTOR_PUSH(v, ...)                                                    \
  (VECTOR_RESERVE(v, (v)->count + 1) &&                                        \
   ((v)->items[(v)->count] = (__VA_ARGS__), ++(v)->count, true))

#define VECTOR_FREE(v)                                                         \
  ((v)->owned ? mem_free((void *)(v)->items) : (void)0, (v)->items = NULL,     \
   (v)->count = (v)->capacity = 0, (void)((v)->owned = false))

/// `items` is the address of the vector's pointer to its items.
bool vector_grow(void *items, size_t *capacity, bool *owned, size_t total,
                 size_t item_size);

#endif
