// case: barriers at the start and end of a device function stay
// expect: gpu.barrier = 2
gpu.module @kernels {
  gpu.func @f(%m: memref<8xi32>, %x: i32, %i: index) {
    gpu.barrier
    memref.store %x, %m[%i] : memref<8xi32>
    gpu.barrier
    gpu.return
  }
}

// -----

// case: a barrier in a kernel's loop orders one iteration against the next
// expect: gpu.barrier = 1
gpu.module @kernels {
  gpu.func @f(%m: memref<8xi32>, %x: i32, %len: index) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    scf.for %k = %c0 to %len step %c1 {
      memref.store %x, %m[%k] : memref<8xi32>
      gpu.barrier
    }
    gpu.return
  }
}

// -----

// case: a barrier in a kernel's loop with only reads goes
// expect: gpu.barrier = 0
gpu.module @kernels {
  gpu.func @f(%na: memref<8xi32> {llvm.noalias}, %nb: memref<8xi32> {llvm.noalias}, %x: i32, %i: index, %len: index) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %r = scf.for %k = %c0 to %len step %c1 iter_args(%s = %x) -> i32 {
      %a = memref.load %na[%k] : memref<8xi32>
      gpu.barrier
      %t = arith.addi %a, %s : i32
      scf.yield %t : i32
    }
    memref.store %r, %nb[%i] : memref<8xi32>
    gpu.return
  }
}

// -----

// case: a tiled kernel keeps two barriers of four
// expect: gpu.barrier = 2
// expect: gpu.barrier in scf.for = 2
gpu.module @kernels {
  gpu.func @f(%m: memref<8xi32>, %i: index, %j: index, %len: index) workgroup(%wg: memref<8xi32, #gpu.address_space<workgroup>>) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    gpu.barrier
    scf.for %k = %c0 to %len step %c1 {
      %a = memref.load %m[%k] : memref<8xi32>
      memref.store %a, %wg[%i] : memref<8xi32, #gpu.address_space<workgroup>>
      gpu.barrier
      %b = memref.load %wg[%j] : memref<8xi32, #gpu.address_space<workgroup>>
      memref.store %b, %m[%k] : memref<8xi32>
      gpu.barrier
    }
    gpu.barrier
    gpu.return
  }
}

// -----

// case: a barrier before a free orders the reads before it
// expect: gpu.barrier = 1
gpu.module @kernels {
  gpu.func @f(%na: memref<8xi32> {llvm.noalias}, %nb: memref<8xi32> {llvm.noalias}, %i: index) kernel {
    %a = memref.load %na[%i] : memref<8xi32>
    gpu.barrier
    memref.dealloc %na : memref<8xi32>
    memref.store %a, %nb[%i] : memref<8xi32>
    gpu.return
  }
}

// -----

// case: a barrier of a parallel loop in a kernel is not at the kernel's edge
// expect: gpu.barrier = 1
gpu.module @kernels {
  gpu.func @f(%m: memref<8xi32>, %na: memref<8xi32> {llvm.noalias}, %x: i32, %i: index, %j: index) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c8 = arith.constant 8 : index
    memref.store %x, %m[%i] : memref<8xi32>
    scf.parallel (%k) = (%c0) to (%c8) step (%c1) {
      gpu.barrier
    }
    %a = memref.load %m[%j] : memref<8xi32>
    memref.store %a, %na[%i] : memref<8xi32>
    gpu.return
  }
}

// -----

// case: an early return does not hide a write from a kernel's barrier
// expect: gpu.barrier = 1
gpu.module @kernels {
  gpu.func @f(%na: memref<8xi32> {llvm.noalias}, %nb: memref<8xi32> {llvm.noalias}, %x: i32, %i: index, %j: index, %c: i1) kernel {
    cf.cond_br %c, ^write, ^wait
  ^write:
    memref.store %x, %na[%i] : memref<8xi32>
    cf.br ^wait
  ^wait:
    gpu.barrier
    %a = memref.load %na[%j] : memref<8xi32>
    memref.store %a, %nb[%i] : memref<8xi32>
    gpu.return
  }
}

// -----

// case: a barrier between disjoint resources goes
// passes: opfx-barriers
// expect: my.barrier = 2
func.func @f(%ptr: !my.ptr, %ptr2: !my.ptr, %x: i32) {
  "my.barrier"() : () -> ()
  "my.stage"(%ptr, %x) : (!my.ptr, i32) -> ()
  "my.barrier"() : () -> ()
  %a = "my.fetch"(%ptr2) : (!my.ptr) -> i32
  "my.barrier"() : () -> ()
  "my.print"(%a) : (i32) -> ()
  return
}

// -----

// case: a barrier orders state
// expect: gpu.barrier = 1
gpu.module @kernels {
  gpu.func @f(%x: i32, %y: i32) kernel {
    "my.print"(%x) : (i32) -> ()
    gpu.barrier
    "my.print"(%y) : (i32) -> ()
    gpu.return
  }
}

// -----

// case: barriers in both branches and after them are too many
// expect: my.barrier = 1
func.func @f(%m: memref<8xi32>, %x: i32, %i: index, %j: index, %c: i1) {
  memref.store %x, %m[%i] : memref<8xi32>
  scf.if %c {
    "my.barrier"() : () -> ()
  } else {
    "my.barrier"() : () -> ()
  }
  "my.barrier"() : () -> ()
  %a = memref.load %m[%j] : memref<8xi32>
  "my.print"(%a) : (i32) -> ()
  return
}

// -----

// case: gpu.shuffle stays in its loop and branch
// expect: gpu.shuffle = 3
// expect: gpu.shuffle in scf.for = 1
gpu.module @kernels {
  gpu.func @f(%x: i32, %y: i32, %c: i1) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c8 = arith.constant 8 : index
    %a, %ok = gpu.shuffle xor %x, %y, %y : i32
    "my.print"(%a) : (i32) -> ()
    scf.if %c {
      %b, %ok2 = gpu.shuffle xor %x, %y, %y : i32
      "my.print"(%b) : (i32) -> ()
    }
    scf.for %k = %c0 to %c8 step %c1 {
      %e, %ok3 = gpu.shuffle xor %x, %y, %y : i32
      "my.print"(%e) : (i32) -> ()
    }
    gpu.return
  }
}

// -----

// case: subgroup reductions stay in their loop and branch
// expect: gpu.subgroup_reduce in scf.if = 1
// expect: gpu.all_reduce in scf.for = 1
gpu.module @kernels {
  gpu.func @f(%x: i32, %c: i1) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c8 = arith.constant 8 : index
    %a = gpu.subgroup_reduce add %x : (i32) -> i32
    "my.print"(%a) : (i32) -> ()
    scf.if %c {
      %b = gpu.subgroup_reduce add %x : (i32) -> i32
      "my.print"(%b) : (i32) -> ()
    }
    scf.for %k = %c0 to %c8 step %c1 {
      %e = gpu.all_reduce add %x {} : (i32) -> i32
      "my.print"(%e) : (i32) -> ()
    }
    gpu.return
  }
}

// -----

// case: a matrix load stays in its loop
// expect: gpu.subgroup_mma_load_matrix in scf.for = 1
// expect: gpu.subgroup_mma_constant_matrix in scf.for = 1
gpu.module @kernels {
  gpu.func @f(%fx: f32) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c8 = arith.constant 8 : index
    %t = "other.get"() : () -> memref<16x16xf32>
    scf.for %k = %c0 to %c8 step %c1 {
      %a = gpu.subgroup_mma_load_matrix %t[%c0, %c0] {leadDimension = 16 : index} : memref<16x16xf32> -> !gpu.mma_matrix<16x16xf32, "COp">
      %b = gpu.subgroup_mma_constant_matrix %fx : !gpu.mma_matrix<16x16xf32, "COp">
      "my.print"(%a, %b) : (!gpu.mma_matrix<16x16xf32, "COp">, !gpu.mma_matrix<16x16xf32, "COp">) -> ()
    }
    gpu.return
  }
}

// -----

// case: thread ids merge and leave loops
// expect: gpu.thread_id = 1
// expect: gpu.thread_id in scf.for = 0
gpu.module @kernels {
  gpu.func @f(%m: memref<8xi32>, %n: memref<8xi32>, %x: i32, %y: i32, %len: index) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    scf.for %k = %c0 to %len step %c1 {
      %a = gpu.thread_id x
      memref.store %x, %m[%a] : memref<8xi32>
    }
    %b = gpu.thread_id x
    memref.store %y, %n[%b] : memref<8xi32>
    gpu.return
  }
}

// -----

// case: a thread id does not leave its launch
// expect: gpu.thread_id in gpu.launch = 1
func.func @f(%m: memref<8xi32>, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  scf.for %k = %c0 to %c8 step %c1 {
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1) {
      %a = gpu.thread_id x
      memref.store %x, %m[%a] : memref<8xi32>
      gpu.terminator
    }
  }
  return
}

// -----

// case: a thread id does not merge into a launch
// expect: gpu.thread_id in gpu.launch = 1
func.func @f(%m: memref<8xi32>, %x: i32) {
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %b = gpu.thread_id x
  "my.print"(%b) : (index) -> ()
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1) {
    %a = gpu.thread_id x
    memref.store %x, %m[%a] : memref<8xi32>
    gpu.terminator
  }
  return
}

// -----

// case: no fact enters or leaves a launch
// expect: memref.load = 2
// expect: memref.store = 2
func.func @f(%x: i32, %i: index) {
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %t = memref.alloc() : memref<8xi32>
  memref.store %x, %t[%i] : memref<8xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1) {
    %a = memref.load %t[%i] : memref<8xi32>
    memref.store %a, %t[%tx] : memref<8xi32>
    gpu.terminator
  }
  %b = memref.load %t[%i] : memref<8xi32>
  "my.print"(%b) : (i32) -> ()
  return
}

// -----

// case: a read leaves a certain loop inside a launch
// expect: memref.load in scf.for = 0
// expect: memref.load in gpu.launch = 1
func.func @f(%na: memref<8xi32> {llvm.noalias}, %nb: memref<8xi32> {llvm.noalias}, %i: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1) {
    scf.for %k = %c0 to %c8 step %c1 {
      %a = memref.load %na[%i] : memref<8xi32>
      memref.store %a, %nb[%k] : memref<8xi32>
    }
    gpu.terminator
  }
  return
}

// -----

// case: an asynchronous memset of an unread buffer stays
// expect: gpu.memset = 1
// expect: gpu.alloc = 1
func.func @f(%x: i32) {
  %go = gpu.wait async
  %t, %ready = gpu.alloc async [%go] () : memref<8xi32>
  %done = gpu.memset async [%ready] %t, %x : memref<8xi32>, i32
  return
}

// -----

// case: a copy that waits for a token lets the pending work write
// expect: memref.load = 2
func.func @f(%m: memref<8xi32>, %x: i32, %i: index) {
  %t = memref.alloc() : memref<8xi32>
  %u = memref.alloc() : memref<8xi32>
  %go = gpu.wait async
  %done = gpu.memset async [%go] %m, %x : memref<8xi32>, i32
  %a = memref.load %m[%i] : memref<8xi32>
  gpu.memcpy [%done] %u, %t : memref<8xi32>, memref<8xi32>
  %b = memref.load %m[%i] : memref<8xi32>
  "my.print"(%a, %b) : (i32, i32) -> ()
  return
}

// -----

// case: registered host memory has escaped
// expect: memref.store = 1
func.func private @unknown()
func.func @f(%x: i32, %i: index) {
  %t = memref.alloc() : memref<8xi32>
  %u = memref.cast %t : memref<8xi32> to memref<*xi32>
  gpu.host_register %u : memref<*xi32>
  memref.store %x, %t[%i] : memref<8xi32>
  func.call @unknown() : () -> ()
  return
}

// -----

// case: dynamic shared memory is one buffer
// expect: memref.load = 2
gpu.module @kernels {
  gpu.func @f(%x: i32, %i: index, %j: index) kernel {
    %c0 = arith.constant 0 : index
    %s = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>
    %t = gpu.dynamic_shared_memory {other} : memref<?xi8, #gpu.address_space<workgroup>>
    %u = memref.view %s[%c0][] : memref<?xi8, #gpu.address_space<workgroup>> to memref<8xi32, #gpu.address_space<workgroup>>
    %v = memref.view %t[%c0][] : memref<?xi8, #gpu.address_space<workgroup>> to memref<8xi32, #gpu.address_space<workgroup>>
    %a = memref.load %u[%i] : memref<8xi32, #gpu.address_space<workgroup>>
    memref.store %x, %v[%j] : memref<8xi32, #gpu.address_space<workgroup>>
    %b = memref.load %u[%i] : memref<8xi32, #gpu.address_space<workgroup>>
    "my.print"(%a, %b) : (i32, i32) -> ()
    gpu.return
  }
}

// -----

// case: passes run on a kernel anchor
// passes: gpu.module(gpu.func(opfx-optimize))
// expect: gpu.barrier = 0
gpu.module @kernels {
  gpu.func @f(%m: memref<8xi32>, %x: i32, %i: index) kernel {
    gpu.barrier
    memref.store %x, %m[%i] : memref<8xi32>
    gpu.barrier
    gpu.return
  }
}
