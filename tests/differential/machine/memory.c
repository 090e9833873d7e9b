// Objects of bytes, each of which may be poison. An access outside a live
// object is undefined.

#include "machine.h"

#include <string.h>

enum { MAX_OBJECTS = 4096, HEAP_BYTES = 1 << 18 };

typedef struct Object {
  int start, size;
  bool is_live, is_on_stack, has_ended;
} Object;

static Object objects[MAX_OBJECTS];
static int num_objects, heap_used;
static uint8_t heap[HEAP_BYTES], poison[HEAP_BYTES];

static const struct {
  const char *name;
  int words;
} fixed[NUM_FIXED_OBJECTS] = {
    [FIRST] = {.words = 24},     [SECOND] = {.words = 24},
    [APART] = {.words = 16},     [BIG] = {.words = 640},
    [G0] = {"g0", 16},           [G1] = {"g1", 16},
    [READ_ONLY] = {.words = 16}, [HIDDEN] = {"hidden", 16},
    [TABLE] = {"table", 16},     [CELL] = {"cell", 2},
    [TICKS] = {"ticks", 1},
};

int find_global(MlirStringRef name) {
  for (int i = 0; i < NUM_FIXED_OBJECTS; i++)
    if (fixed[i].name && is_named(name, fixed[i].name))
      return i;
  // The module only declares this one.
  return is_named(name, "g0_again") ? G0 : ABSENT;
}

int allocate(int64_t size, bool is_on_stack) {
  if (num_objects == MAX_OBJECTS || size > HEAP_BYTES - heap_used)
    stop(STATUS_TOO_LONG, "out of memory");
  objects[num_objects] = (Object){heap_used, (int)size, true, is_on_stack};
  memset(poison + heap_used, 1, size);
  heap_used += (int)size;
  return num_objects++;
}

void reset_memory(void) {
  static uint8_t initial[2 * VISIBLE_BYTES];
  static int initial_size;
  if (!initial_size) {
    for (int i = 0; i < NUM_FIXED_OBJECTS; i++) {
      allocate(4 * fixed[i].words, false);
      for (int j = 0; j < fixed[i].words; j++) {
        uint32_t word = i < HIDDEN   ? (uint32_t)mix(mix(0, i), j)
                        : i == TABLE ? (uint32_t)(j * j + 1)
                                     : 0;
        memcpy(initial + objects[i].start + 4 * j, &word, 4);
      }
    }
    initial_size = heap_used;
  }
  num_objects = NUM_FIXED_OBJECTS;
  heap_used = initial_size;
  memcpy(heap, initial, heap_used);
  memset(poison, 0, heap_used);
}

void reset_cell(void) {
  write_pointer(CELL, 0, &(Value){.object = SECOND, .sizes = {16}});
}

bool hash_visible_memory(uint64_t *hash) {
  int size = objects[HIDDEN].start;
  for (int i = 0; i < size; i += 8) {
    uint64_t word;
    memcpy(&word, heap + i, 8);
    *hash = mix(*hash, word);
  }
  return !memchr(poison, 1, size);
}

void release(int object) {
  require(object >= NUM_FIXED_OBJECTS && objects[object].is_live &&
              !objects[object].is_on_stack,
          "frees what is not on the heap");
  objects[object].is_live = false;
}

int count_objects(void) { return num_objects; }

void release_stack(int first_object) {
  for (int i = first_object; i < num_objects; i++)
    objects[i].is_live &= !objects[i].is_on_stack;
}

void mark_lifetime(int object, bool starts) {
  memset(poison + objects[object].start, 1, objects[object].size);
  objects[object].has_ended = !starts;
}

int64_t object_size(int object) {
  return objects[object].is_live ? objects[object].size : 0;
}

bool is_readable(int object) { return !objects[object].has_ended; }

bool is_writable(int object) { return object != READ_ONLY && object != TABLE; }

static int locate(int object, int64_t offset, int size) {
  require(object != NULL_OBJECT, "accesses null");
  require(objects[object].is_live, "accesses memory that is gone");
  require(offset >= 0 && offset <= objects[object].size - size,
          "accesses memory outside its object");
  return objects[object].start + (int)offset;
}

bool read_bytes(int object, int64_t offset, int size, int64_t *number) {
  int at = locate(object, offset, size);
  uint64_t bits = 0;
  bool is_poison = false;
  for (int i = 0; i < size; i++) {
    bits |= (uint64_t)heap[at + i] << 8 * i;
    is_poison |= poison[at + i];
  }
  *number = wrap(bits, 8 * size);
  return !is_poison;
}

void write_bytes(int object, int64_t offset, int size, int64_t number,
                 bool is_poison) {
  int at = locate(object, offset, size);
  require(is_writable(object), "writes read-only memory");
  require(!objects[object].has_ended, "writes after the end of a lifetime");
  for (int i = 0; i < size; i++, at++) {
    heap[at] = (uint8_t)((uint64_t)number >> 8 * i);
    poison[at] = is_poison;
    if (object < HIDDEN)
      machine.outcome->written[at / 8] |= 1 << at % 8;
  }
}

// In memory, a pointer is an object, an offset, a base and a size of 16 bits
// each.
Value read_pointer(int object, int64_t offset, const Type *type) {
  int64_t bits;
  if (!read_bytes(object, offset, 8, &bits) || bits < 0 ||
      bits >> 48 >= num_objects)
    return (Value){.poison = 1};
  Value pointer = buffer_at((int)(bits >> 48), wrap(bits >> 32, 16), type);
  pointer.base = wrap(bits >> 16, 16);
  pointer.sizes[0] = wrap(bits, 16);
  return pointer;
}

void write_pointer(int object, int64_t offset, const Value *pointer) {
  uint64_t bits =
      (uint64_t)pointer->object << 48 | unsign(pointer->offset, 16) << 32 |
      unsign(pointer->base, 16) << 16 | unsign(pointer->sizes[0], 16);
  write_bytes(object, offset, 8, (int64_t)bits, pointer->poison);
}
