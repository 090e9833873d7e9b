// case: linalg.map reads its output if its body uses it
// passes: opfx-dse
// expect: memref.store = 3
// since: 22
func.func @main() {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i32
  %forty = arith.constant 40 : i32
  %a = memref.alloc() : memref<1xi32>
  %acc = memref.alloc() : memref<1xi32>
  %res = memref.alloc() : memref<1xi32>
  memref.store %one, %a[%c0] : memref<1xi32>
  memref.store %forty, %acc[%c0] : memref<1xi32>
  linalg.map ins(%a : memref<1xi32>) outs(%acc : memref<1xi32>) (%in: i32, %out: i32) {
    %s = arith.addi %in, %out : i32
    memref.store %s, %res[%c0] : memref<1xi32>
    linalg.yield %s : i32
  }
  %v = memref.load %res[%c0] : memref<1xi32>
  vector.print %v : i32
  return
}

// -----

// case: two scratch buffers made from tensor.empty stay two
// expect: bufferization.to_buffer = 2
// since: 21
func.func @f(%a: i32, %b: i32, %i: index) -> i32 {
  %t = tensor.empty() : tensor<4xi32>
  %m = bufferization.to_buffer %t : tensor<4xi32> to memref<4xi32>
  %u = tensor.empty() : tensor<4xi32>
  %n = bufferization.to_buffer %u : tensor<4xi32> to memref<4xi32>
  memref.store %a, %m[%i] : memref<4xi32>
  memref.store %b, %n[%i] : memref<4xi32>
  %r = memref.load %m[%i] : memref<4xi32>
  return %r : i32
}

// -----

// case: a buffer made from tensor.empty and written by each thread stays in scf.forall
// expect: bufferization.to_buffer in scf.forall = 1
// since: 21
func.func private @consume(memref<16xindex>)
func.func @f(%n: index) {
  scf.forall (%i) in (%n) {
    %t = tensor.empty() : tensor<16xindex>
    %m = bufferization.to_buffer %t : tensor<16xindex> to memref<16xindex>
    linalg.fill ins(%i : index) outs(%m : memref<16xindex>)
    func.call @consume(%m) : (memref<16xindex>) -> ()
  }
  return
}

// -----

// case: a workgroup reduction stays in a loop that may not run, or only some threads would reach it
// passes: opfx-licm
// expect: spirv.GroupIAdd in affine.for = 1
// expect: gpu.all_reduce in affine.for = 1
func.func @f(%some_threads: i1, %x: i32, %n: index) {
  scf.if %some_threads {
    affine.for %i = 0 to %n {
      %s = spirv.GroupIAdd <Workgroup> <Reduce> %x : i32
      %t = gpu.all_reduce add %x {} : (i32) -> i32
      "my.print"(%s, %t) : (i32, i32) -> ()
    }
  }
  return
}

// -----

// case: a group op under a condition is not the one before it
// expect: spirv.GroupIAdd = 2
func.func @f(%x: i32, %c: i1) -> (i32, i32) {
  %a = spirv.GroupIAdd <Subgroup> <Reduce> %x : i32
  %r = scf.if %c -> i32 {
    %b = spirv.GroupIAdd <Subgroup> <Reduce> %x : i32
    scf.yield %b : i32
  } else { scf.yield %x : i32 }
  return %a, %r : i32, i32
}

// -----

// case: a halo exchange writes its buffer
// expect: shard.update_halo = 1
// since: 22
shard.grid @g(shape = 2)
func.func @f(%m: memref<8xi32>) {
  %r = shard.update_halo %m on @g split_axes = [[0]] halo_sizes = [1, 1] : memref<8xi32>
  return
}

// -----

// case: each thread has its own address for a thread-local
// expect: llvm.intr.threadlocal.address = 2
llvm.mlir.global thread_local @t(0 : i32) : i32
func.func @f(%x: i32) {
  %g = llvm.mlir.addressof @t : !llvm.ptr
  %p = "llvm.intr.threadlocal.address"(%g) : (!llvm.ptr) -> !llvm.ptr
  llvm.store %x, %p : i32, !llvm.ptr
  omp.parallel {
    %h = llvm.mlir.addressof @t : !llvm.ptr
    %q = "llvm.intr.threadlocal.address"(%h) : (!llvm.ptr) -> !llvm.ptr
    llvm.store %x, %q : i32, !llvm.ptr
    omp.terminator
  }
  return
}

// -----

// case: tensor.insert_slice may trap
// passes: opfx-licm
// expect: tensor.insert_slice in affine.for = 1
func.func @f(%n: index, %s: tensor<1xi32>, %t: tensor<4xi32>, %k: index) {
  affine.for %i = 0 to %n {
    %r = tensor.insert_slice %s into %t[%k] [1] [1] : tensor<1xi32> into tensor<4xi32>
    "my.print"(%r) : (tensor<4xi32>) -> ()
  }
  return
}

// -----

// case: tosa.intdiv may trap
// passes: opfx-licm
// expect: tosa.intdiv in affine.for = 1
// since: 21
func.func @f(%n: index, %a: tensor<1xi32>, %b: tensor<1xi32>) {
  affine.for %i = 0 to %n {
    %r = tosa.intdiv %a, %b : (tensor<1xi32>, tensor<1xi32>) -> tensor<1xi32>
    "my.print"(%r) : (tensor<1xi32>) -> ()
  }
  return
}

// -----

// case: llvm.intr.vp.sdiv may trap
// passes: opfx-licm
// expect: llvm.intr.vp.sdiv in affine.for = 1
func.func @f(%n: index, %a: vector<2xi32>, %b: vector<2xi32>, %m: vector<2xi1>, %l: i32) {
  affine.for %i = 0 to %n {
    %r = "llvm.intr.vp.sdiv"(%a, %b, %m, %l) : (vector<2xi32>, vector<2xi32>, vector<2xi1>, i32) -> vector<2xi32>
    "my.print"(%r) : (vector<2xi32>) -> ()
  }
  return
}

// -----

// case: a conversion with a dynamic rounding mode reads that mode
// expect: llvm.intr.experimental.constrained.fptrunc = 2
llvm.func @fesetround(i32) -> i32
llvm.func @f(%x: f64, %mode: i32) -> f32 {
  %a = llvm.intr.experimental.constrained.fptrunc %x dynamic strict : f64 to f32
  %r = llvm.call @fesetround(%mode) : (i32) -> i32
  %b = llvm.intr.experimental.constrained.fptrunc %x dynamic strict : f64 to f32
  %s = llvm.fsub %a, %b : f32
  llvm.return %s : f32
}

// -----

// case: a forwarded constant must not break a verifier
// expect: sparse_tensor.push_back = 1
func.func @f(%m: memref<index>, %c: i1, %b: memref<?xf64>, %x: f64, %sz: index) -> index {
  %c0 = arith.constant 0 : index
  memref.store %c0, %m[] : memref<index>
  %n = memref.load %m[] : memref<index>
  %p = arith.cmpi ne, %n, %c0 : index
  %r = scf.if %p -> index {
    %o, %s = sparse_tensor.push_back %sz, %b, %x, %n : index, memref<?xf64>, f64, index
    scf.yield %s : index
  } else { scf.yield %sz : index }
  return %r : index
}

// -----

// case: linalg.map on tensors reads no memory
// expect: linalg.map = 1
func.func @f(%t: tensor<4xi32>, %u: tensor<4xi32>) -> (tensor<4xi32>, tensor<4xi32>) {
  %a = linalg.map { arith.addi } ins(%t, %u : tensor<4xi32>, tensor<4xi32>) outs(%t : tensor<4xi32>)
  "other.call"() : () -> ()
  %b = linalg.map { arith.addi } ins(%t, %u : tensor<4xi32>, tensor<4xi32>) outs(%t : tensor<4xi32>)
  return %a, %b : tensor<4xi32>, tensor<4xi32>
}

// -----

// case: the buffer of a tensor may be the one that the tensor was made of
// expect: memref.load = 1
// expect: memref.store = 2
// since: 21
func.func @f(%m: memref<i32>, %a: i32, %b: i32) -> i32 {
  %t = bufferization.to_tensor %m restrict writable : memref<i32> to tensor<i32>
  %n = bufferization.to_buffer %t : tensor<i32> to memref<i32>
  memref.store %a, %m[] : memref<i32>
  memref.store %b, %n[] : memref<i32>
  %r = memref.load %m[] : memref<i32>
  return %r : i32
}

// -----

// case: the buffer of a tensor changes no memory, and goes if it is unused
// expect: bufferization.to_buffer = 1
// expect: memref.load = 0
// since: 21
func.func @f(%t: tensor<i32>, %m: memref<i32>, %a: i32) -> (i32, memref<i32>) {
  memref.store %a, %m[] : memref<i32>
  %used = bufferization.to_buffer %t : tensor<i32> to memref<i32>
  %unused = bufferization.to_buffer %t : tensor<i32> to memref<i32>
  %r = memref.load %m[] : memref<i32>
  return %r, %used : i32, memref<i32>
}

// -----

// case: two sparse tensors that are each released stay two
// expect: sparse_tensor.convert = 2
func.func @f(%t: tensor<4xf32>) {
  %a = sparse_tensor.convert %t : tensor<4xf32> to tensor<4xf32, #sparse_tensor.encoding<{map = (d0) -> (d0 : compressed)}>>
  bufferization.dealloc_tensor %a : tensor<4xf32, #sparse_tensor.encoding<{map = (d0) -> (d0 : compressed)}>>
  %b = sparse_tensor.convert %t : tensor<4xf32> to tensor<4xf32, #sparse_tensor.encoding<{map = (d0) -> (d0 : compressed)}>>
  bufferization.dealloc_tensor %b : tensor<4xf32, #sparse_tensor.encoding<{map = (d0) -> (d0 : compressed)}>>
  return
}

// -----

// case: a variable of an opaque type may do anything when it is made or assigned
// expect: emitc.variable = 2
// expect: emitc.assign = 1
// since: 20
func.func @f(%x: !emitc.opaque<"Logged">) {
  %guard = "emitc.variable"() {value = #emitc.opaque<"mutex">} : () -> !emitc.lvalue<!emitc.opaque<"Lock">>
  %v = "emitc.variable"() {value = #emitc.opaque<"">} : () -> !emitc.lvalue<!emitc.opaque<"Logged">>
  emitc.assign %x : !emitc.opaque<"Logged"> to %v : !emitc.lvalue<!emitc.opaque<"Logged">>
  return
}

// -----

// case: an integer variable that is only assigned goes
// expect: emitc.variable = 0
// expect: emitc.assign = 0
// since: 20
func.func @f(%x: i32) {
  %v = "emitc.variable"() {value = #emitc.opaque<"">} : () -> !emitc.lvalue<i32>
  emitc.assign %x : i32 to %v : !emitc.lvalue<i32>
  return
}

// -----

// case: a collective on tensors merges within its block only
// expect: shard.all_reduce = 2
// since: 22
shard.grid @g(shape = 2)
func.func @f(%t: tensor<8xi32>, %c: i1) -> (tensor<8xi32>, tensor<8xi32>) {
  %a = shard.all_reduce %t on @g grid_axes = [0] : tensor<8xi32> -> tensor<8xi32>
  %b = shard.all_reduce %t on @g grid_axes = [0] : tensor<8xi32> -> tensor<8xi32>
  scf.if %c {
    %d = shard.all_reduce %t on @g grid_axes = [0] : tensor<8xi32> -> tensor<8xi32>
    "my.print"(%d) : (tensor<8xi32>) -> ()
  }
  return %a, %b : tensor<8xi32>, tensor<8xi32>
}

// -----

// case: one thread has one address for a thread-local, whatever it stores
// expect: llvm.intr.threadlocal.address = 1
llvm.mlir.global thread_local @t(0 : i32) : i32
func.func @f(%x: i32, %n: index) {
  %g = llvm.mlir.addressof @t : !llvm.ptr
  %p = "llvm.intr.threadlocal.address"(%g) : (!llvm.ptr) -> !llvm.ptr
  llvm.store %x, %p : i32, !llvm.ptr
  affine.for %i = 0 to %n {
    %q = "llvm.intr.threadlocal.address"(%g) : (!llvm.ptr) -> !llvm.ptr
    %v = llvm.load %q : !llvm.ptr -> i32
    %s = llvm.add %v, %x : i32
    llvm.store %s, %q : i32, !llvm.ptr
  }
  return
}

// -----

// case: a coroutine may go on in another thread, with another thread-local
// expect: llvm.intr.threadlocal.address = 2
llvm.mlir.global thread_local @t(0 : i32) : i32
func.func @f(%x: i32, %token: !async.token) {
  %g = llvm.mlir.addressof @t : !llvm.ptr
  %p = "llvm.intr.threadlocal.address"(%g) : (!llvm.ptr) -> !llvm.ptr
  llvm.store %x, %p : i32, !llvm.ptr
  async.await %token : !async.token
  %q = "llvm.intr.threadlocal.address"(%g) : (!llvm.ptr) -> !llvm.ptr
  llvm.store %x, %q : i32, !llvm.ptr
  return
}

// -----

// case: a thread id neither leaves nor enters a parallel region
// expect: gpu.thread_id in scf.forall = 1
// expect: nvvm.read.ptx.sreg.tid.x in omp.parallel = 1
func.func @f() -> i32 {
  scf.forall (%i) in (8) {
    %id = gpu.thread_id x
    "my.print"(%id) : (index) -> ()
  } {mapping = [#gpu.thread<x>]}
  %outer = nvvm.read.ptx.sreg.tid.x : i32
  omp.parallel {
    %inner = nvvm.read.ptx.sreg.tid.x : i32
    "my.print"(%inner) : (i32) -> ()
    omp.terminator
  }
  return %outer : i32
}

// -----

// case: nor does an op with a thread id inside
// expect: scf.if = 2
func.func @f(%c: i1, %other: i32) -> i32 {
  %outer = scf.if %c -> i32 {
    %id = rocdl.workitem.id.x : i32
    scf.yield %id : i32
  } else {
    scf.yield %other : i32
  }
  omp.parallel {
    %inner = scf.if %c -> i32 {
      %id = rocdl.workitem.id.x : i32
      scf.yield %id : i32
    } else {
      scf.yield %other : i32
    }
    "my.print"(%inner) : (i32) -> ()
    omp.terminator
  }
  return %outer : i32
}

// -----

// case: dynamic sizes may not fit, but static ones and a rank are safe
// passes: opfx-licm
// expect: arith.xori in affine.for = 1
// expect: tensor.cast in affine.for = 1
// expect: linalg.add in affine.for = 1
// expect: arith.muli in affine.for = 0
// expect: tensor.rank in affine.for = 0
func.func @f(%n: index, %a: tensor<?xi32>, %b: tensor<?xi32>, %s: tensor<4xi32>) {
  affine.for %i = 0 to %n {
    %bits = arith.xori %a, %b : tensor<?xi32>
    %cast = tensor.cast %a : tensor<?xi32> to tensor<4xi32>
    %add = linalg.add ins(%a, %b : tensor<?xi32>, tensor<?xi32>) outs(%a : tensor<?xi32>) -> tensor<?xi32>
    %product = arith.muli %s, %s : tensor<4xi32>
    %rank = tensor.rank %a : tensor<?xi32>
    "other.use"(%bits, %cast, %add, %product, %rank)
        : (tensor<?xi32>, tensor<4xi32>, tensor<?xi32>, tensor<4xi32>, index) -> ()
  }
  return
}

// -----

// case: an op on dynamic sizes leaves a loop that runs
// expect: arith.addi in affine.for = 0
func.func @f(%a: tensor<?xi32>, %b: tensor<?xi32>) {
  affine.for %i = 0 to 8 {
    %sum = arith.addi %a, %b : tensor<?xi32>
    "my.print"(%sum) : (tensor<?xi32>) -> ()
  }
  return
}

// -----

// case: a padding may be negative
// passes: opfx-licm
// expect: tensor.pad in affine.for = 1
func.func @f(%n: index, %t: tensor<4xi32>, %k: index, %x: i32) {
  affine.for %i = 0 to %n {
    %r = tensor.pad %t low[%k] high[0] {
    ^bb0(%j: index):
      tensor.yield %x : i32
    } : tensor<4xi32> to tensor<8xi32>
    "my.print"(%r) : (tensor<8xi32>) -> ()
  }
  return
}

// -----

// case: the shape of a reshape may be freed if the loop does not run
// passes: opfx-licm
// expect: memref.reshape in affine.for = 1
func.func @f(%n: index, %m: memref<8xi32>, %shape: memref<1xindex> {llvm.noalias}, %out: memref<i32> {llvm.noalias}) {
  affine.for %i = 0 to %n {
    %r = memref.reshape %m(%shape) : (memref<8xi32>, memref<1xindex>) -> memref<?xi32>
    %v = memref.load %r[%i] : memref<?xi32>
    memref.store %v, %out[] : memref<i32>
  }
  return
}

// -----

// case: a view only computes an address, and leaves a loop that may not run
// expect: memref.subview in affine.for = 0
func.func @f(%n: index, %m: memref<?xi32>, %k: index, %x: i32) {
  affine.for %i = 0 to %n {
    %v = memref.subview %m[%k] [4] [1] : memref<?xi32> to memref<4xi32, strided<[1], offset: ?>>
    memref.store %x, %v[%i] : memref<4xi32, strided<[1], offset: ?>>
  }
  return
}

// -----

// case: a matcher of the transform dialect only reads, but may fail
// expect: transform.match.operation_name = 1
module attributes {transform.with_named_sequence} {
  transform.named_sequence @is_matmul(%op: !transform.any_op {transform.readonly}) -> !transform.any_op {
    transform.match.operation_name %op ["linalg.matmul"] : !transform.any_op
    transform.yield %op : !transform.any_op
  }
}

// -----

// case: a forwarded constant does not become a level or a count that is out of range
// expect: memref.load = 2
func.func @f(%t: tensor<4xf32, #sparse_tensor.encoding<{map = (d0) -> (d0 : compressed)}>>, %keys: memref<4xindex>, %c: i1) {
  %c9 = arith.constant 9 : index
  %p = memref.alloca() : memref<index>
  %q = memref.alloca() : memref<index>
  memref.store %c9, %p[] : memref<index>
  memref.store %c9, %q[] : memref<index>
  %level = memref.load %p[] : memref<index>
  %count = memref.load %q[] : memref<index>
  scf.if %c {
    %size = sparse_tensor.lvl %t, %level : tensor<4xf32, #sparse_tensor.encoding<{map = (d0) -> (d0 : compressed)}>>
    "my.print"(%size) : (index) -> ()
    sparse_tensor.sort insertion_sort_stable %count, %keys {perm_map = affine_map<(i) -> (i)>} : memref<4xindex>
  }
  return
}

// -----

// case: forwarded constants do not become a pitch that is less than the width
// expect: memref.load = 1
// since: 21
func.func @f(%p: !llvm.ptr<1>, %h: i32, %c: i1) {
  %width = arith.constant 64 : i32
  %c8 = arith.constant 8 : i32
  %t = memref.alloca() : memref<i32>
  memref.store %c8, %t[] : memref<i32>
  %pitch = memref.load %t[] : memref<i32>
  scf.if %c {
    %v = xevm.blockload2d %p, %width, %h, %pitch, %h, %h
        <{elem_size_in_bits = 16 : i32, tile_width = 16 : i32, tile_height = 8 : i32,
          v_blocks = 1 : i32, transpose = false, pack_register = false}>
        : (!llvm.ptr<1>, i32, i32, i32, i32, i32) -> vector<8xi16>
    "my.print"(%v) : (vector<8xi16>) -> ()
  }
  return
}

// -----

// case: a forwarded tensor does not become a shift that floats cannot have
// expect: my.load = 1
// since: 21
func.func @f(%m: memref<8xi32>, %i: index, %a: tensor<4xf32>, %c: i1) {
  %one = arith.constant dense<1> : tensor<1xi8>
  "my.store"(%one, %m, %i) : (tensor<1xi8>, memref<8xi32>, index) -> ()
  %shift = "my.load"(%m, %i) : (memref<8xi32>, index) -> tensor<1xi8>
  scf.if %c {
    %r = tosa.mul %a, %a, %shift : (tensor<4xf32>, tensor<4xf32>, tensor<1xi8>) -> tensor<4xf32>
    "my.print"(%r) : (tensor<4xf32>) -> ()
  }
  return
}

// -----

// case: a value that is no constant is forwarded to an op that checks constants
// expect: memref.load = 0
func.func @f(%b: memref<?xf64>, %x: f64, %size: index, %count: index) -> index {
  %t = memref.alloca() : memref<index>
  memref.store %count, %t[] : memref<index>
  %n = memref.load %t[] : memref<index>
  %grown, %r = sparse_tensor.push_back %size, %b, %x, %n : index, memref<?xf64>, f64, index
  return %r : index
}

// -----

// case: a symbol of a kernel stays one when it is merged or forwarded
// expect: affine.store = 2
// since: 21
func.func @f(%n: index, %m: memref<?xi32>, %x: i32, %p: memref<index>) {
  %c1 = arith.constant 1 : index
  scf.for %i = %c1 to %n step %c1 {
    %a = arith.addi %i, %c1 : index
    "my.print"(%a) : (index) -> ()
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
               threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
      %b = arith.addi %i, %c1 : index
      affine.store %x, %m[symbol(%b)] : memref<?xi32>
      memref.store %i, %p[] : memref<index>
      %d = memref.load %p[] : memref<index>
      affine.store %x, %m[symbol(%d)] : memref<?xi32>
      gpu.terminator
    }
  }
  return
}

// -----

// case: what lane 0 computes stays in its region, in the gpu dialect
// expect: arith.addi in gpu.warp_execute_on_lane_0 = 1
// since: 20
func.func @f(%lane: index, %x: i32) -> i32 {
  %all = arith.addi %x, %x : i32
  gpu.warp_execute_on_lane_0(%lane)[32] {
    %first = arith.addi %x, %x : i32
    "my.print"(%first) : (i32) -> ()
  }
  return %all : i32
}

// -----

// case: what lane 0 computes stays in its region, in the vector dialect
// expect: arith.addi in vector.warp_execute_on_lane_0 = 1
// until: 19
func.func @f(%lane: index, %x: i32) -> i32 {
  %all = arith.addi %x, %x : i32
  vector.warp_execute_on_lane_0(%lane)[32] {
    %first = arith.addi %x, %x : i32
    "my.print"(%first) : (i32) -> ()
  }
  return %all : i32
}

// -----

// case: a broadcast under a condition is not the one before it
// expect: gpu.subgroup_broadcast = 2
// since: 22
func.func @f(%x: i32, %c: i1) -> i32 {
  %a = gpu.subgroup_broadcast %x, first_active_lane : i32
  scf.if %c {
    %b = gpu.subgroup_broadcast %x, first_active_lane : i32
    "my.print"(%b) : (i32) -> ()
  }
  return %a : i32
}

// -----

// case: a minimum and a maximum that divide may trap
// passes: opfx-licm
// expect: affine.min in affine.for = 1
// expect: affine.max in affine.for = 1
func.func @f(%n: index, %a: index, %b: index) {
  affine.for %i = 0 to %n {
    %least = affine.min affine_map<()[s0, s1] -> (s0 floordiv s1, 8)>()[%a, %b]
    %most = affine.max affine_map<()[s0, s1] -> (s0 mod s1, 8)>()[%a, %b]
    "other.use"(%least, %most) : (index, index) -> ()
  }
  return
}

// -----

// case: a transfer into a tensor may be out of bounds
// passes: opfx-licm
// expect: vector.transfer_write in affine.for = 1
func.func @f(%n: index, %v: vector<4xi32>, %t: tensor<8xi32>, %k: index) {
  affine.for %i = 0 to %n {
    %r = vector.transfer_write %v, %t[%k] {in_bounds = [true]} : vector<4xi32>, tensor<8xi32>
    "my.print"(%r) : (tensor<8xi32>) -> ()
  }
  return
}

// -----

// case: a specialisation constant keeps the op that computes it
// expect: spirv.IAdd in spirv.SpecConstantOperation = 1
func.func @f() -> (i32, i32) {
  %one = spirv.Constant 1 : i32
  %a = spirv.IAdd %one, %one : i32
  %b = spirv.SpecConstantOperation wraps "spirv.IAdd"(%one, %one) : (i32, i32) -> i32
  return %a, %b : i32, i32
}

// -----

// case: inline assembly may touch memory without saying so
// expect: llvm.inline_asm = 2
func.func @f(%p: !llvm.ptr, %x: i32) -> (i32, i32) {
  %a = llvm.inline_asm "movl ($1), $0", "=r,r,~{memory}" %p : (!llvm.ptr) -> i32
  llvm.store %x, %p : i32, !llvm.ptr
  %b = llvm.inline_asm "movl ($1), $0", "=r,r,~{memory}" %p : (!llvm.ptr) -> i32
  return %a, %b : i32, i32
}

// -----

// case: a parallel region with a reduction writes its variable
// expect: omp.parallel = 1
omp.declare_reduction @sum : i32 init {
^bb0(%original: i32):
  %one = llvm.mlir.constant(1 : i32) : i32
  omp.yield(%one : i32)
} combiner {
^bb0(%a: i32, %b: i32):
  %s = llvm.add %a, %b : i32
  omp.yield(%s : i32)
}
func.func @f(%p: !llvm.ptr) {
  omp.parallel reduction(@sum %p -> %own : !llvm.ptr) {
    omp.terminator
  }
  return
}

// -----

// case: an atomic update may publish the store before it
// expect: memref.generic_atomic_rmw = 1
// expect: memref.store = 2
func.func @f(%data: memref<i32> {llvm.noalias}, %flag: memref<i32> {llvm.noalias}, %x: i32, %y: i32) {
  memref.store %x, %data[] : memref<i32>
  %old = memref.generic_atomic_rmw %flag[] : memref<i32> {
  ^bb0(%current: i32):
    memref.atomic_yield %x : i32
  }
  memref.store %y, %data[] : memref<i32>
  return
}
