#include "registry/native.h"

#include "support/text.h"

struct row {
  MlirStringRef name;
  uint32_t facts;
};

#define ROW(name, facts) {{name, sizeof(name) - 1}, facts}

static const struct row rows[] = {
    ROW("affine.apply", NATIVE_AFFINE_DIVISION),
    ROW("affine.delinearize_index", NATIVE_DYNAMIC_BASIS),
    ROW("affine.for", NATIVE_SEQUENTIAL | NATIVE_AFFINE_DIVISION),
    ROW("affine.if", NATIVE_SEQUENTIAL | NATIVE_AFFINE_DIVISION),
    ROW("affine.load", NATIVE_LOAD),
    ROW("affine.max", NATIVE_AFFINE_DIVISION),
    ROW("affine.min", NATIVE_AFFINE_DIVISION),
    ROW("affine.parallel", NATIVE_AFFINE_DIVISION),
    ROW("affine.store", NATIVE_STORE),
    ROW("arith.floordivsi", NATIVE_MAY_TRAP),
    ROW("arith.remsi", NATIVE_MAY_TRAP),
    ROW("arith.remui", NATIVE_MAY_TRAP),
    ROW("async.create_group", NATIVE_ALLOCATES),
    ROW("gpu.barrier", NATIVE_WORKGROUP_BARRIER),
    ROW("gpu.rotate", NATIVE_CONVERGENT),
    ROW("gpu.shuffle", NATIVE_CONVERGENT),
    ROW("linalg.index", NATIVE_CONVERGENT),
    ROW("llvm.mlir.addressof", NATIVE_VIEW_OF_GLOBAL_NAME),
    ROW("llvm.srem", NATIVE_MAY_TRAP),
    ROW("llvm.urem", NATIVE_MAY_TRAP),
    ROW("memref.alloca_scope", NATIVE_SEQUENTIAL),
    ROW("memref.get_global", NATIVE_VIEW_OF_NAME),
    ROW("memref.load", NATIVE_LOAD),
    ROW("memref.store", NATIVE_STORE),
    ROW("scf.execute_region", NATIVE_SEQUENTIAL),
    ROW("scf.for", NATIVE_SEQUENTIAL),
    ROW("scf.if", NATIVE_SEQUENTIAL),
    ROW("scf.index_switch", NATIVE_SEQUENTIAL),
    ROW("scf.while", NATIVE_SEQUENTIAL),
    ROW("tensor.extract", NATIVE_MAY_TRAP),
};

/// Rows for every op whose name starts so.
static const struct row families[] = {
    ROW("gpu.subgroup_mma_", NATIVE_CONVERGENT),
};

uint32_t native_facts(MlirStringRef op_name) {
  for (size_t i = 0; i < sizeof rows / sizeof *rows; i++)
    if (str_equal(rows[i].name, op_name))
      return rows[i].facts;
  for (size_t i = 0; i < sizeof families / sizeof *families; i++) {
    MlirStringRef prefix = families[i].name;
    if (op_name.length >= prefix.length &&
        !memcmp(op_name.data, prefix.data, prefix.length))
      return families[i].facts;
  }
  return 0;
}
