// case: nothing runs before or after a kernel
// expect: gpu.barrier = 1
gpu.module @kernels {
  gpu.func @f(%m: memref<8xi32>, %z: memref<8xi32> {llvm.noalias}, %x: i32, %i: index, %c: i1) kernel {
    gpu.barrier
    memref.store %x, %m[%i] : memref<8xi32>
    gpu.barrier
    %a = memref.load %m[%i] : memref<8xi32>
    memref.store %a, %z[%i] : memref<8xi32>
    gpu.barrier
    gpu.return
  }
}

// -----

// case: a barrier between distinct buffers goes
// expect: gpu.barrier = 0
gpu.module @kernels {
  gpu.func @f(%m: memref<8xi32>, %z: memref<8xi32> {llvm.noalias}, %x: i32, %i: index, %c: i1) kernel {
    memref.store %x, %m[%i] : memref<8xi32>
    gpu.barrier
    memref.store %x, %z[%i] : memref<8xi32>
    gpu.return
  }
}

// -----

// case: between threads, constants prove nothing
// expect: gpu.barrier = 1
gpu.module @kernels {
  gpu.func @f(%m: memref<8xi32>, %z: memref<8xi32> {llvm.noalias}, %x: i32, %i: index, %c: i1) kernel {
    affine.store %x, %m[0] : memref<8xi32>
    gpu.barrier
    affine.store %x, %m[1] : memref<8xi32>
    gpu.return
  }
}

// -----

// case: a launch is a kernel
// expect: gpu.barrier = 0
func.func @f(%m: memref<8xi32>, %x: i32, %y: i32, %i: index) {
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  memref.store %x, %m[%i] : memref<8xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1) {
    gpu.barrier
    memref.store %y, %m[%tx] : memref<8xi32>
    gpu.barrier
    gpu.terminator
  }
  return
}

// -----

// case: callers may access anything
// expect: my.barrier = 2
func.func @f(%m: memref<8xi32>, %n: memref<8xi32>, %i: index, %j: index) -> i32 {
  "my.barrier"() : () -> ()
  %a = memref.load %m[%i] : memref<8xi32>
  memref.store %a, %n[%j] : memref<8xi32>
  "my.barrier"() : () -> ()
  return %a : i32
}

// -----

// case: a function's only barrier stays
// expect: my.barrier = 1
func.func @f() {
  "my.barrier"() : () -> ()
  return
}

// -----

// case: the widest barrier stays, first
// expect: my.grid_barrier = 1
// expect: my.barrier = 0
// expect: my.warp_barrier = 0
func.func @f(%m: memref<8xi32>, %x: i32, %i: index, %j: index) {
  memref.store %x, %m[%i] : memref<8xi32>
  "my.grid_barrier"() : () -> ()
  "my.barrier"() : () -> ()
  "my.warp_barrier"() : () -> ()
  %a = memref.load %m[%j] : memref<8xi32>
  "my.print"(%a) : (i32) -> ()
  return
}

// -----

// case: the widest barrier stays, last
// expect: my.grid_barrier = 1
// expect: my.barrier = 0
// expect: my.warp_barrier = 0
func.func @f(%m: memref<8xi32>, %x: i32, %i: index, %j: index) {
  memref.store %x, %m[%i] : memref<8xi32>
  "my.warp_barrier"() : () -> ()
  "my.barrier"() : () -> ()
  "my.grid_barrier"() : () -> ()
  %a = memref.load %m[%j] : memref<8xi32>
  "my.print"(%a) : (i32) -> ()
  return
}

// -----

// case: a fence stands in for no barrier, and never goes
// expect: my.barrier = 1
// expect: my.fence = 2
func.func @f(%m: memref<8xi32>, %x: i32, %i: index, %j: index) {
  memref.store %x, %m[%i] : memref<8xi32>
  "my.fence"() : () -> ()
  "my.fence"() : () -> ()
  "my.barrier"() : () -> ()
  %a = memref.load %m[%j] : memref<8xi32>
  "my.print"(%a) : (i32) -> ()
  return
}

// -----

// case: what orders the workgroup for certain stands in
// expect: my.barrier = 0
// expect: my.rendezvous = 1
func.func @f(%m: memref<8xi32>, %x: i32, %i: index, %j: index) {
  memref.store %x, %m[%i] : memref<8xi32>
  "my.rendezvous"() : () -> ()
  "my.barrier"() : () -> ()
  %a = memref.load %m[%j] : memref<8xi32>
  "my.print"(%a) : (i32) -> ()
  return
}

// -----

// case: a barrier under a condition stands in for none
// expect: my.barrier = 2
// expect: my.barrier in scf.if = 1
func.func @f(%m: memref<8xi32>, %x: i32, %y: i32, %i: index, %j: index, %c: i1) {
  memref.store %x, %m[%i] : memref<8xi32>
  scf.if %c {
    "my.barrier"() : () -> ()
    memref.store %y, %m[%j] : memref<8xi32>
  }
  "my.barrier"() : () -> ()
  %a = memref.load %m[%j] : memref<8xi32>
  "my.print"(%a) : (i32) -> ()
  return
}

// -----

// case: of a barrier before a loop and one in it, the outer stays
// expect: my.barrier = 2
// expect: my.barrier in scf.for = 0
func.func @f(%m: memref<8xi32>, %x: i32, %i: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  memref.store %x, %m[%i] : memref<8xi32>
  "my.barrier"() : () -> ()
  %r = scf.for %k = %c0 to %c8 step %c1 iter_args(%s = %x) -> i32 {
    "my.barrier"() : () -> ()
    %a = memref.load %m[%k] : memref<8xi32>
    %t = arith.addi %s, %a : i32
    scf.yield %t : i32
  }
  "my.barrier"() : () -> ()
  return %r : i32
}

// -----

// case: a barrier in a loop of blocks guards the next iteration
// expect: gpu.barrier = 2
gpu.module @kernels {
  gpu.func @f(%m: memref<8xi32>, %z: memref<8xi32> {llvm.noalias}, %x: i32, %i: index, %c: i1) kernel {
    cf.br ^loop
    ^loop:
    memref.store %x, %m[%i] : memref<8xi32>
    gpu.barrier
    %a = "my.sum"(%m) : (memref<8xi32>) -> i32
    "my.print"(%a) : (i32) -> ()
    gpu.barrier
    cf.cond_br %c, ^loop, ^exit
    ^exit:
    gpu.return
  }
}

// -----

// case: an unknown op may access anything
// expect: gpu.barrier = 1
gpu.module @kernels {
  gpu.func @f(%m: memref<8xi32>, %z: memref<8xi32> {llvm.noalias}, %x: i32, %i: index, %c: i1) kernel {
    "other.op"() : () -> ()
    gpu.barrier
    %a = memref.load %m[%i] : memref<8xi32>
    memref.store %a, %z[%i] : memref<8xi32>
    gpu.return
  }
}

// -----

// case: a barrier inside a parallel region stands in for none outside
// expect: my.barrier = 2
func.func @f(%m: memref<8xi32>, %x: i32, %i: index, %j: index, %len: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  memref.store %x, %m[%i] : memref<8xi32>
  scf.parallel (%k) = (%c0) to (%len) step (%c1) {
    "my.barrier"() : () -> ()
  }
  "my.barrier"() : () -> ()
  %a = memref.load %m[%j] : memref<8xi32>
  "my.print"(%a) : (i32) -> ()
  return
}
