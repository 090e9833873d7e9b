#include "registry/native.h"

#include "support/text.h"

#include <pthread.h>

struct row {
  MlirStringRef name;
  uint32_t facts;
};

#define ROW(name, facts) {{name, sizeof(name) - 1}, facts}

static const struct row rows[] = {
    ROW("acc.atomic.capture", NATIVE_UNKNOWN | NATIVE_SEALED),
    ROW("acc.atomic.update", NATIVE_UNKNOWN | NATIVE_SEALED),
    ROW("affine.apply", NATIVE_AFFINE_DIVISION),
    ROW("affine.delinearize_index", NATIVE_DIVISION),
    ROW("affine.dma_start", NATIVE_UNKNOWN),
    ROW("affine.dma_wait", NATIVE_UNKNOWN),
    ROW("affine.for",
        NATIVE_FOR | NATIVE_ENDS | NATIVE_AFFINE | NATIVE_AFFINE_DIVISION),
    ROW("affine.if", NATIVE_BRANCH | NATIVE_AFFINE_DIVISION),
    ROW("affine.load", NATIVE_LOAD | NATIVE_AFFINE),
    ROW("affine.max", NATIVE_AFFINE_DIVISION),
    ROW("affine.min", NATIVE_AFFINE_DIVISION),
    ROW("affine.parallel", NATIVE_ENDS | NATIVE_AFFINE_DIVISION),
    ROW("affine.store", NATIVE_STORE | NATIVE_AFFINE),
    ROW("amx.tile_load", NATIVE_MAY_TRAP),
    ROW("arith.floordivsi", NATIVE_DIVISION),
    ROW("arith.remsi", NATIVE_DIVISION),
    ROW("arith.remui", NATIVE_DIVISION),
    ROW("async.create_group", NATIVE_ALLOCATES),
    ROW("bufferization.to_buffer", NATIVE_ALLOCATES | NATIVE_VIEW),
    ROW("bufferization.to_memref", NATIVE_ALLOCATES | NATIVE_VIEW),
    ROW("emitc.apply", NATIVE_CHECKS_CONSTANTS),
    ROW("emitc.assign", NATIVE_UNKNOWN_IF_OPAQUE),
    ROW("emitc.expression", NATIVE_SEALED),
    ROW("emitc.load", NATIVE_UNKNOWN_IF_OPAQUE),
    ROW("emitc.variable", NATIVE_UNKNOWN_IF_OPAQUE),
    ROW("gpu.all_reduce", NATIVE_CONVERGENT),
    ROW("gpu.barrier", NATIVE_WORKGROUP_BARRIER),
    ROW("gpu.launch", NATIVE_KERNEL | NATIVE_AWAITS),
    ROW("gpu.rotate", NATIVE_CONVERGENT),
    ROW("gpu.shuffle", NATIVE_CONVERGENT),
    ROW("gpu.subgroup_broadcast", NATIVE_CONVERGENT),
    ROW("gpu.subgroup_reduce", NATIVE_CONVERGENT),
    ROW("gpu.warp_execute_on_lane_0", NATIVE_CONVERGENT | NATIVE_SEALED),
    ROW("linalg.index", NATIVE_PER_THREAD),
    ROW("linalg.map", NATIVE_READS_LAST | NATIVE_ENDS),
    ROW("linalg.pack", NATIVE_CHECKS_CONSTANTS),
    ROW("linalg.unpack", NATIVE_CHECKS_CONSTANTS),
    ROW("llvm.atomicrmw", NATIVE_UNKNOWN),
    ROW("llvm.cmpxchg", NATIVE_UNKNOWN),
    ROW("llvm.getelementptr", NATIVE_VIEW),
    ROW("llvm.inline_asm", NATIVE_UNKNOWN),
    ROW("llvm.intr.threadlocal.address", NATIVE_READS_THREAD),
    ROW("llvm.intr.vp.sdiv", NATIVE_MAY_TRAP),
    ROW("llvm.intr.vp.srem", NATIVE_MAY_TRAP),
    ROW("llvm.intr.vp.udiv", NATIVE_MAY_TRAP),
    ROW("llvm.intr.vp.urem", NATIVE_MAY_TRAP),
    ROW("llvm.mlir.addressof", NATIVE_VIEW_OF_GLOBAL_NAME),
    ROW("llvm.mlir.global", NATIVE_GLOBAL),
    ROW("llvm.sdiv", NATIVE_DIVISION),
    ROW("llvm.srem", NATIVE_DIVISION),
    ROW("llvm.udiv", NATIVE_DIVISION),
    ROW("llvm.urem", NATIVE_DIVISION),
    ROW("math.ipowi", NATIVE_MAY_TRAP),
    ROW("memref.alloca_scope", NATIVE_BRANCH),
    ROW("memref.assume_alignment", NATIVE_MAY_TRAP),
    ROW("memref.atomic_rmw", NATIVE_UNKNOWN),
    ROW("memref.dim", NATIVE_SHAPE_QUERY),
    ROW("memref.distinct_objects", NATIVE_MAY_TRAP),
    ROW("memref.dma_start", NATIVE_UNKNOWN),
    ROW("memref.dma_wait", NATIVE_UNKNOWN),
    ROW("memref.generic_atomic_rmw", NATIVE_UNKNOWN),
    ROW("memref.get_global", NATIVE_VIEW_OF_NAME),
    ROW("memref.global", NATIVE_GLOBAL),
    ROW("memref.load", NATIVE_LOAD),
    ROW("memref.rank", NATIVE_SHAPE_QUERY),
    ROW("memref.reshape", NATIVE_READS_LAST | NATIVE_MAY_TRAP),
    ROW("memref.store", NATIVE_STORE),
    ROW("memref.transpose", NATIVE_VIEW),
    ROW("mesh.all_gather", NATIVE_CONVERGENT),
    ROW("mesh.all_reduce", NATIVE_CONVERGENT | NATIVE_UNKNOWN_WITH_MEMORY),
    ROW("mesh.all_to_all", NATIVE_CONVERGENT),
    ROW("mesh.broadcast", NATIVE_CONVERGENT),
    ROW("mesh.gather", NATIVE_CONVERGENT),
    ROW("mesh.reduce", NATIVE_CONVERGENT),
    ROW("mesh.reduce_scatter", NATIVE_CONVERGENT),
    ROW("mesh.scatter", NATIVE_CONVERGENT),
    ROW("mesh.shift", NATIVE_CONVERGENT),
    ROW("mesh.update_halo", NATIVE_CONVERGENT | NATIVE_UNKNOWN_WITH_MEMORY),
    ROW("mpi.comm_rank", NATIVE_MAY_TRAP),
    ROW("mpi.comm_size", NATIVE_MAY_TRAP),
    ROW("mpi.comm_split", NATIVE_UNKNOWN),
    ROW("nvvm.read.ptx.sreg.smid", NATIVE_UNKNOWN),
    ROW("nvvm.read.ptx.sreg.warpid", NATIVE_UNKNOWN),
    ROW("omp.atomic.capture", NATIVE_UNKNOWN | NATIVE_SEALED),
    ROW("omp.atomic.update", NATIVE_UNKNOWN | NATIVE_SEALED),
    ROW("omp.parallel", NATIVE_UNKNOWN_WITH_MEMORY),
    ROW("omp.terminator", 0),
    ROW("scf.execute_region", NATIVE_BRANCH),
    ROW("scf.for", NATIVE_FOR),
    ROW("scf.if", NATIVE_BRANCH),
    ROW("scf.index_switch", NATIVE_BRANCH),
    ROW("scf.parallel", NATIVE_CHECKS_STEPS),
    ROW("scf.while", NATIVE_WHILE),
    ROW("shape.broadcast", NATIVE_MAY_TRAP),
    ROW("shape.dim", NATIVE_MAY_TRAP),
    ROW("shape.div", NATIVE_MAY_TRAP),
    ROW("shape.get_extent", NATIVE_MAY_TRAP),
    ROW("shape.index_to_size", NATIVE_MAY_TRAP),
    ROW("shape.size_to_index", NATIVE_MAY_TRAP),
    ROW("shape.split_at", NATIVE_MAY_TRAP),
    ROW("shape.to_extent_tensor", NATIVE_MAY_TRAP),
    ROW("shape.value_of", NATIVE_MAY_TRAP),
    ROW("shard.all_gather", NATIVE_CONVERGENT),
    ROW("shard.all_reduce", NATIVE_CONVERGENT | NATIVE_UNKNOWN_WITH_MEMORY),
    ROW("shard.all_to_all", NATIVE_CONVERGENT),
    ROW("shard.broadcast", NATIVE_CONVERGENT),
    ROW("shard.gather", NATIVE_CONVERGENT),
    ROW("shard.reduce", NATIVE_CONVERGENT),
    ROW("shard.reduce_scatter", NATIVE_CONVERGENT),
    ROW("shard.scatter", NATIVE_CONVERGENT),
    ROW("shard.shift", NATIVE_CONVERGENT),
    ROW("shard.update_halo", NATIVE_CONVERGENT | NATIVE_UNKNOWN_WITH_MEMORY),
    ROW("sparse_tensor.assemble", NATIVE_ALLOCATES | NATIVE_VIEW),
    ROW("sparse_tensor.concatenate", NATIVE_ALLOCATES | NATIVE_VIEW),
    ROW("sparse_tensor.convert", NATIVE_ALLOCATES | NATIVE_VIEW),
    ROW("sparse_tensor.disassemble", NATIVE_MAY_TRAP),
    ROW("sparse_tensor.lvl", NATIVE_CHECKS_CONSTANTS),
    ROW("sparse_tensor.new", NATIVE_UNKNOWN),
    ROW("sparse_tensor.push_back", NATIVE_CHECKS_CONSTANTS),
    ROW("sparse_tensor.reorder_coo", NATIVE_ALLOCATES | NATIVE_VIEW),
    ROW("sparse_tensor.sort", NATIVE_CHECKS_CONSTANTS),
    ROW("spirv.AccessChain", NATIVE_MAY_TRAP),
    ROW("spirv.ConvertFToS", NATIVE_MAY_TRAP),
    ROW("spirv.ConvertFToU", NATIVE_MAY_TRAP),
    ROW("spirv.INTEL.JointMatrixMad", NATIVE_CONVERGENT),
    ROW("spirv.ImageDrefGather", NATIVE_UNKNOWN),
    ROW("spirv.InBoundsPtrAccessChain", NATIVE_MAY_TRAP),
    ROW("spirv.KHR.CooperativeMatrixMulAdd", NATIVE_CONVERGENT),
    ROW("spirv.PtrAccessChain", NATIVE_MAY_TRAP),
    ROW("spirv.SDiv", NATIVE_DIVISION),
    ROW("spirv.SMod", NATIVE_DIVISION),
    ROW("spirv.SRem", NATIVE_DIVISION),
    ROW("spirv.SpecConstantOperation", NATIVE_SEALED),
    ROW("spirv.UDiv", NATIVE_DIVISION),
    ROW("spirv.UMod", NATIVE_DIVISION),
    ROW("spirv.VectorExtractDynamic", NATIVE_MAY_TRAP),
    ROW("spirv.VectorInsertDynamic", NATIVE_MAY_TRAP),
    ROW("tensor.dim", NATIVE_SHAPE_QUERY),
    ROW("tensor.extract", NATIVE_MAY_TRAP),
    ROW("tensor.extract_slice", NATIVE_MAY_TRAP),
    ROW("tensor.gather", NATIVE_MAY_TRAP),
    ROW("tensor.insert", NATIVE_MAY_TRAP),
    ROW("tensor.insert_slice", NATIVE_MAY_TRAP),
    ROW("tensor.pack", NATIVE_CHECKS_CONSTANTS),
    ROW("tensor.pad", NATIVE_MAY_TRAP | NATIVE_ENDS),
    ROW("tensor.rank", NATIVE_SHAPE_QUERY),
    ROW("tensor.reshape", NATIVE_MAY_TRAP),
    ROW("tensor.scatter", NATIVE_MAY_TRAP),
    ROW("tensor.unpack", NATIVE_CHECKS_CONSTANTS),
    ROW("tosa.gather", NATIVE_MAY_TRAP | NATIVE_CHECKS_CONSTANTS),
    ROW("tosa.int_div", NATIVE_MAY_TRAP | NATIVE_CHECKS_CONSTANTS),
    ROW("tosa.intdiv", NATIVE_MAY_TRAP | NATIVE_CHECKS_CONSTANTS),
    ROW("tosa.scatter", NATIVE_MAY_TRAP | NATIVE_CHECKS_CONSTANTS),
    ROW("tosa.table", NATIVE_MAY_TRAP | NATIVE_CHECKS_CONSTANTS),
    ROW("vector.mask", NATIVE_SEALED),
    ROW("vector.reshape", NATIVE_CHECKS_CONSTANTS),
    ROW("vector.transfer_read", NATIVE_MAY_TRAP),
    ROW("vector.transfer_write", NATIVE_MAY_TRAP),
    ROW("vector.warp_execute_on_lane_0", NATIVE_CONVERGENT | NATIVE_SEALED),
    ROW("xegpu.atomic_rmw", NATIVE_UNKNOWN),
    ROW("xegpu.update_nd_offset", 0),
};

/// For the ops without a row, by the start of their name. The first that fits
/// counts.
static const struct row families[] = {
    ROW("acc.", NATIVE_UNKNOWN),
    ROW("amdgpu.", NATIVE_CONVERGENT | NATIVE_UNKNOWN_WITH_ACCESS),
    ROW("gpu.subgroup_mma_", NATIVE_CONVERGENT),
    ROW("gpu.", NATIVE_AWAITS | NATIVE_PER_THREAD),
    ROW("linalg.", NATIVE_ENDS),
    ROW("llvm.intr.experimental.constrained.", NATIVE_UNKNOWN),
    ROW("llvm.intr.", NATIVE_UNKNOWN_IF_VOLATILE),
    ROW("nvgpu.", NATIVE_CONVERGENT | NATIVE_UNKNOWN_WITH_ACCESS),
    ROW("nvvm.read.ptx.sreg.clock", NATIVE_UNKNOWN),
    ROW("nvvm.read.ptx.sreg.globaltimer", NATIVE_UNKNOWN),
    ROW("nvvm.read.ptx.sreg.", NATIVE_PER_THREAD),
    ROW("nvvm.", NATIVE_CONVERGENT | NATIVE_UNKNOWN_WITH_ACCESS),
    ROW("omp.", NATIVE_UNKNOWN),
    ROW("pdl.", NATIVE_UNKNOWN),
    ROW("pdl_interp.", NATIVE_UNKNOWN),
    ROW("rocdl.work", NATIVE_PER_THREAD),
    ROW("rocdl.", NATIVE_CONVERGENT | NATIVE_UNKNOWN_WITH_ACCESS),
    ROW("spirv.Group", NATIVE_CONVERGENT),
    ROW("spirv.KHR.Group", NATIVE_CONVERGENT),
    ROW("tensor.", NATIVE_ENDS),
    ROW("tosa.", NATIVE_CHECKS_CONSTANTS),
    ROW("transform.", NATIVE_UNKNOWN),
    ROW("xegpu.create_", 0),
    ROW("xegpu.", NATIVE_CONVERGENT | NATIVE_UNKNOWN_WITH_ACCESS),
    ROW("xevm.", NATIVE_CONVERGENT | NATIVE_UNKNOWN_WITH_ACCESS |
                     NATIVE_CHECKS_CONSTANTS),
};

// Every query looks its op up, so the rows are hashed, with linear probing.
enum { SLOT_COUNT = 1024 };
_Static_assert(sizeof rows / sizeof *rows < SLOT_COUNT / 4, "too many rows");
static const struct row *slots[SLOT_COUNT];

static const struct row **slot_of(MlirStringRef name) {
  uint32_t at = name.length;
  if (name.length > 2)
    at = at * 61 + (uint8_t)name.data[0] * 17 +
         (uint8_t)name.data[name.length - 2] * 7 +
         (uint8_t)name.data[name.length - 1];
  at %= SLOT_COUNT;
  while (slots[at] && !str_equal(slots[at]->name, name))
    at = (at + 1) % SLOT_COUNT;
  return &slots[at];
}

static void fill_slots(void) {
  for (size_t i = 0; i < sizeof rows / sizeof *rows; i++)
    *slot_of(rows[i].name) = &rows[i];
}

uint32_t native_facts(MlirStringRef op_name) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, fill_slots);
  const struct row *row = *slot_of(op_name);
  if (row)
    return row->facts;
  for (size_t i = 0; i < sizeof families / sizeof *families; i++) {
    MlirStringRef prefix = families[i].name;
    if (op_name.length >= prefix.length && op_name.data[1] == prefix.data[1] &&
        !memcmp(op_name.data, prefix.data, prefix.length))
      return families[i].facts;
  }
  return 0;
}
