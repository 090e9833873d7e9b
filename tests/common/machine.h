// A kernel on which every pass has work, and an interpreter of its few ops, so
// that a test can tell whether the IR still computes the same.

#ifndef OPFX_TESTS_MACHINE_H
#define OPFX_TESTS_MACHINE_H

#include "fixture.h"

#include "mlir-c/BuiltinAttributes.h"
#include "mlir-c/Opfx/Registry.h"

#include <stdint.h>

static const char kernel_declarations[] =
    "state io\n"
    "my.add(a, b) -> r       : pure\n"
    "my.alloc() -> m         : allocate m\n"
    "my.view(m) -> v         : pure, view v of m\n"
    "my.load(m, i) -> v      : load m[i]\n"
    "my.store(v, m, i)       : store m[i] = v\n"
    "my.sum(m) -> v          : read m\n"
    "my.bump(m)              : read m, write m\n"
    "my.print(v)             : write io\n"
    "my.barrier()            : barrier workgroup\n";

static const char kernel[] =
    "!m = memref<4xindex>\n"
    "func.func @f(%a: !m, %b: !m) {\n"
    "  %c0 = arith.constant 0 : index\n"
    "  %c1 = arith.constant 1 : index\n"
    "  %c3 = arith.constant 3 : index\n"
    "  %out = \"my.alloc\"() : () -> !m\n"
    "  %s0 = \"my.sum\"(%a) : (!m) -> index\n"
    "  %s1 = \"my.sum\"(%a) : (!m) -> index\n"
    "  \"my.bump\"(%b) : (!m) -> ()\n"
    "  %s2 = \"my.sum\"(%a) : (!m) -> index\n"
    "  %unused = \"my.add\"(%s0, %s2) : (index, index) -> index\n"
    "  \"my.store\"(%s0, %a, %c0) : (index, !m, index) -> ()\n"
    "  \"my.store\"(%s1, %a, %c0) : (index, !m, index) -> ()\n"
    "  %same = \"my.load\"(%a, %c0) : (!m, index) -> index\n"
    "  \"my.store\"(%s2, %b, %c0) : (index, !m, index) -> ()\n"
    "  %other = \"my.load\"(%a, %c0) : (!m, index) -> index\n"
    "  scf.for %i = %c0 to %c3 step %c1 {\n"
    "    %v = \"my.sum\"(%b) : (!m) -> index\n"
    "    %w = \"my.add\"(%v, %same) : (index, index) -> index\n"
    "    \"my.store\"(%w, %out, %i) : (index, !m, index) -> ()\n"
    "  }\n"
    "  \"my.store\"(%other, %out, %c3) : (index, !m, index) -> ()\n"
    "  \"my.barrier\"() : () -> ()\n"
    "  \"my.barrier\"() : () -> ()\n"
    "  scf.for %i = %c0 to %c3 step %c1 {\n"
    "    %v = \"my.sum\"(%b) : (!m) -> index\n"
    "    \"my.bump\"(%a) : (!m) -> ()\n"
    "    \"my.print\"(%v) : (index) -> ()\n"
    "  }\n"
    "  %unread = \"my.alloc\"() : () -> !m\n"
    "  %view = \"my.view\"(%unread) : (!m) -> !m\n"
    "  \"my.store\"(%c3, %view, %c0) : (index, !m, index) -> ()\n"
    "  %total = \"my.sum\"(%out) : (!m) -> index\n"
    "  \"my.print\"(%total) : (index) -> ()\n"
    "  return\n"
    "}\n";

enum { machine_values = 64, machine_words = 16, buffer_words = 4 };

/// A buffer is the position of its first word. Both arguments are the same one.
struct machine {
  MlirValue names[machine_values];
  uint64_t values[machine_values];
  uint64_t memory[machine_words];
  uint64_t allocated, output;
};

static inline uint64_t *machine_slot(struct machine *m, MlirValue value) {
  int i = 0;
  for (; !mlirValueIsNull(m->names[i]) && m->names[i].ptr != value.ptr; i++)
    CHECK(i + 1 < machine_values);
  m->names[i] = value;
  return &m->values[i];
}

static inline uint64_t *machine_word(struct machine *m, uint64_t position) {
  CHECK(position < machine_words);
  return &m->memory[position];
}

static inline uint64_t mix(uint64_t hash, uint64_t value) {
  return ((hash ^ value) * 0x100000001b3) + 1;
}

static inline uint64_t machine_sum(struct machine *m, uint64_t buffer) {
  uint64_t sum = 0;
  for (int i = 0; i < buffer_words; i++)
    sum = mix(sum, *machine_word(m, buffer + i));
  return sum;
}

static inline bool is_named(MlirOperation op, const char *name) {
  return mlirStringRefEqual(mlirIdentifierStr(mlirOperationGetName(op)),
                            ref(name));
}

static inline MlirBlock first_block(MlirOperation op) {
  return mlirRegionGetFirstBlock(mlirOperationGetRegion(op, 0));
}

/// Runs an op without regions, and gives its result if it has one.
static inline uint64_t machine_step(struct machine *m, MlirOperation op,
                                    const uint64_t *in) {
  if (is_named(op, "arith.constant"))
    return (uint64_t)mlirIntegerAttrGetValueInt(
        mlirOperationGetAttributeByName(op, ref("value")));
  if (is_named(op, "my.add"))
    return mix(in[0], 0) + in[1];
  if (is_named(op, "my.alloc"))
    return m->allocated += buffer_words;
  if (is_named(op, "my.view"))
    return in[0];
  if (is_named(op, "my.load"))
    return *machine_word(m, in[0] + in[1]);
  if (is_named(op, "my.sum"))
    return machine_sum(m, in[0]);
  if (is_named(op, "my.store"))
    return *machine_word(m, in[1] + in[2]) = in[0];
  if (is_named(op, "my.bump"))
    return *machine_word(m, in[0] + 1) = machine_sum(m, in[0]);
  if (is_named(op, "my.print"))
    return m->output = mix(m->output, in[0]);
  CHECK(is_named(op, "my.barrier") || is_named(op, "scf.yield") ||
        is_named(op, "func.return"));
  return 0;
}

static inline void machine_run(struct machine *m, MlirBlock block) {
  for (MlirOperation op = mlirBlockGetFirstOperation(block);
       !mlirOperationIsNull(op); op = mlirOperationGetNextInBlock(op)) {
    uint64_t in[3] = {0};
    for (intptr_t i = 0; i < mlirOperationGetNumOperands(op) && i < 3; i++)
      in[i] = *machine_slot(m, mlirOperationGetOperand(op, i));
    if (is_named(op, "scf.for")) {
      for (uint64_t i = in[0]; i < in[1]; i += in[2]) {
        *machine_slot(m, mlirBlockGetArgument(first_block(op), 0)) = i;
        machine_run(m, first_block(op));
      }
      continue;
    }
    uint64_t result = machine_step(m, op, in);
    if (mlirOperationGetNumResults(op))
      *machine_slot(m, mlirOperationGetResult(op, 0)) = result;
  }
}

/// A hash of what the module's function prints and leaves in its argument.
static inline uint64_t interpret(MlirModule module) {
  struct machine m = {.memory = {1, 2, 3, 4}};
  machine_run(&m, first_block(find_op(module, "func.func")));
  return mix(m.output, machine_sum(&m, 0));
}

/// Whether opfx-optimize has done all that it can to the kernel.
static inline bool is_optimized(MlirModule module) {
  return count_ops(module, "my.sum") == 5 && count_ops(module, "my.add") == 1 &&
         count_ops(module, "my.load") == 1 &&
         count_ops(module, "my.alloc") == 1 &&
         count_ops(module, "my.store") == 4 &&
         count_ops(module, "my.barrier") == 1;
}

/// The effects of my.sum, which reads its operand, and of my.bump, which also
/// writes it.
static inline void kernel_effects(MlirOperation op,
                                  MlirMemoryEffectInstancesCallback add,
                                  void *add_data, void *user) {
  (void)user;
  MlirMemoryEffect kinds[] = {mlirMemoryEffectsReadGet(),
                              mlirMemoryEffectsWriteGet()};
  for (int i = 0; i < 1 + is_named(op, "my.bump"); i++) {
    MlirMemoryEffectInstance effect =
        mlirMemoryEffectInstanceCreateForOpOperand(
            kinds[i], mlirOperationGetOpOperand(op, 0), (MlirAttribute){NULL},
            0, false, mlirSideEffectsDefaultResourceGet());
    add(1, &effect, add_data);
    mlirMemoryEffectInstanceDestroy(effect);
  }
}

#endif
