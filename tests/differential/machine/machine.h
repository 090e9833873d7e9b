// An interpreter for the random modules. It checks every access, and follows
// poison, so it sees what a processor would let pass.

#ifndef DIFFERENTIAL_MACHINE_H
#define DIFFERENTIAL_MACHINE_H

#include "program.h"

#include <setjmp.h>

// __init__.py repeats the definitions up to Outcome.
typedef enum Status {
  STATUS_RETURNED,
  STATUS_LEFT, // By `exit` or `longjmp`.
  STATUS_SPINS,
  STATUS_UNDEFINED,
  STATUS_TOO_LONG,
  STATUS_UNSUPPORTED,
} Status;

// The memory that exists before the call. Whoever calls sees all before HIDDEN.
enum {
  NULL_OBJECT,
  FIRST,
  SECOND,
  APART,
  BIG,
  G0,
  G1,
  READ_ONLY,
  HIDDEN,
  TABLE,
  CELL,
  TICKS,
  NUM_FIXED_OBJECTS
};

typedef struct Argument {
  int64_t object, number; // For a buffer, the number is an offset in bytes.
} Argument;

enum { VISIBLE_BYTES = 3072 };
typedef struct Outcome {
  // Hashes of the events and results, and of the visible memory.
  uint64_t trace, memory;
  int32_t status, accesses;
  char why[120];
  uint8_t written[VISIBLE_BYTES / 8];
} Outcome;

typedef struct Value {
  union {
    int64_t lanes[MAX_LANES]; // Each is sign-extended.
    struct {
      // Bytes into the object. A memref's strides count elements.
      int64_t offset, base, sizes[MAX_RANK], strides[MAX_RANK];
    };
    const Function *function;
  };
  int object;
  unsigned poison; // A bit for each lane.
} Value;

typedef struct Frame {
  Value *values;
  const Type *types;
} Frame;

typedef struct Machine {
  Outcome *outcome;
  const Op *op;
  // Where to go at the end, and where `longjmp` goes if not there.
  jmp_buf end, *catcher;
  int64_t fuel;
  bool is_spinning;
} Machine;
extern Machine machine;

static inline uint64_t mix(uint64_t hash, uint64_t number) {
  hash = (hash ^ number) * 0x9E3779B97F4A7C15u + 1;
  return hash ^ (hash >> 29);
}

static inline int64_t wrap(uint64_t number, int bits) {
  return (int64_t)(number << (64 - bits)) >> (64 - bits);
}

static inline uint64_t unsign(int64_t number, int bits) {
  return (uint64_t)number & (UINT64_MAX >> (64 - bits));
}

static inline Value *operand(Frame frame, const Op *op, int position) {
  return &frame.values[op->operands[position]];
}

// run.c
_Noreturn void stop(Status status, const char *why);
static inline void require(bool holds, const char *why) {
  if (!holds)
    stop(STATUS_UNDEFINED, why);
}
// The first lane, which must not be poison.
int64_t defined(const Value *value);
void trace(uint64_t event);

// control.c
Value call(const Function *function, const Value *arguments);
void reset_frames(void);

// values.c
Value compute(Frame frame, const Op *op);
// `first` is the position of the map's first operand.
int64_t evaluate(Frame frame, const Op *op, MlirAffineExpr expression,
                 int first, intptr_t dimensions);
int64_t extreme(Frame frame, const Op *op, MlirAffineMap map, int first,
                bool is_greatest);

// addresses.c
Value address(Frame frame, const Op *op);
// A pointer, or a memref with the identity layout. A dynamic size is 16.
Value buffer_at(int object, int64_t offset, const Type *type);

// accesses.c
void access_memory(Frame frame, const Op *op);

// memory.c
// ABSENT if no global has the name.
int find_global(MlirStringRef name);
void reset_memory(void);
void reset_cell(void);
// False if some visible byte is poison.
bool hash_visible_memory(uint64_t *hash);
int allocate(int64_t size, bool is_on_stack);
void release(int object);
int count_objects(void);
void release_stack(int first_object);
// Both marks leave poison. After the end, a store is undefined.
void mark_lifetime(int object, bool starts);
int64_t object_size(int object);
bool is_readable(int object);
bool is_writable(int object);
// False if a byte is poison.
bool read_bytes(int object, int64_t offset, int size, int64_t *number);
void write_bytes(int object, int64_t offset, int size, int64_t number,
                 bool is_poison);
Value read_pointer(int object, int64_t offset, const Type *type);
void write_pointer(int object, int64_t offset, const Value *pointer);

// world.c
void run_another_thread(void);
Value call_external(const Function *function, const Value *arguments);
// Functions that may do anything call `function`, unless it is null.
void reset_world(const Function *function);

#endif
