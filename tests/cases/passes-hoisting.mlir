// case: each op leaves as many loops as it can
// passes: opfx-licm
// expect: arith.addi in scf.for = 0
// expect: arith.muli in scf.for = 1
// expect: arith.muli in scf.while = 0
// expect: arith.xori in scf.while = 1
func.func @f(%m: memref<8xi32>, %x: i32, %i: index, %j: index, %len: index, %c: i1) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %k = %c0 to %len step %c1 {
    %r = scf.while (%s = %i) : (index) -> index {
      %a = arith.addi %i, %j : index
      %b = arith.muli %a, %k : index
      %d = arith.xori %b, %s : index
      memref.store %x, %m[%d] : memref<8xi32>
      scf.condition(%c) %d : index
    } do {
    ^bb0(%t: index):
      scf.yield %t : index
    }
  }
  return
}

// -----

// case: a read leaves the first region of scf.while, and not the second
// expect: memref.load in scf.while = 0
// expect: my.sum in scf.while = 1
func.func @f(%m: memref<8xi32>, %i: index, %c: i1) {
  scf.while : () -> () {
    %a = memref.load %m[%i] : memref<8xi32>
    "my.print"(%a) : (i32) -> ()
    scf.condition(%c)
  } do {
    %b = "my.sum"(%m) : (memref<8xi32>) -> i32
    "my.print"(%b) : (i32) -> ()
    scf.yield
  }
  return
}

// -----

// case: a speculatable read leaves a loop that may not run
// expect: my.table in scf.for = 0
func.func @f(%m: memref<8xi32>, %x: i32, %i: index, %len: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %k = %c0 to %len step %c1 {
    "my.print"(%x) : (i32) -> ()
    %a = "my.table"(%m, %i) : (memref<8xi32>, index) -> i32
    "my.print"(%a) : (i32) -> ()
  }
  return
}

// -----

// case: a read leaves the loops that are certain to run, and no more
// passes: opfx-licm
// expect: memref.load in affine.for = 0
// expect: memref.load in scf.for = 1
func.func @f(%m: memref<8xi32>, %i: index, %len: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  scf.for %k = %c0 to %len step %c1 {
    affine.for %l = 0 to %c8 {
      %a = memref.load %m[%i] : memref<8xi32>
      "my.print"(%a) : (i32) -> ()
    }
  }
  return
}

// -----

// case: an op that may trap stays behind a write of state
// expect: my.div in scf.for = 1
// expect: arith.divsi in scf.for = 0
func.func @f(%x: i32, %y: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  scf.for %k = %c0 to %c8 step %c1 {
    %a = arith.divsi %x, %y : i32
    "my.print"(%x) : (i32) -> ()
    %b = "my.div"(%a, %y) : (i32, i32) -> i32
    "my.print"(%b) : (i32) -> ()
  }
  return
}

// -----

// case: an op that may trap stays behind an assertion
// expect: my.div in scf.for = 1
// expect: arith.divsi in scf.for = 0
func.func @f(%x: i32, %y: i32, %c: i1) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  scf.for %k = %c0 to %c8 step %c1 {
    %a = arith.divsi %x, %y : i32
    cf.assert %c, "bad"
    %b = "my.div"(%a, %y) : (i32, i32) -> i32
    "my.print"(%b) : (i32) -> ()
  }
  return
}

// -----

// case: an op that may trap stays behind a call
// expect: my.div in scf.for = 1
// expect: arith.divsi in scf.for = 0
func.func private @unknown()
func.func @f(%x: i32, %y: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  scf.for %k = %c0 to %c8 step %c1 {
    %a = arith.divsi %x, %y : i32
    func.call @unknown() : () -> ()
    %b = "my.div"(%a, %y) : (i32, i32) -> i32
    "my.print"(%b) : (i32) -> ()
  }
  return
}

// -----

// case: an op that may trap stays behind a barrier
// expect: my.div in scf.for = 1
// expect: arith.divsi in scf.for = 0
func.func @f(%x: i32, %y: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  scf.for %k = %c0 to %c8 step %c1 {
    %a = arith.divsi %x, %y : i32
    "my.fence"() : () -> ()
    %b = "my.div"(%a, %y) : (i32, i32) -> i32
    "my.print"(%b) : (i32) -> ()
  }
  return
}

// -----

// case: an op that may trap stays behind a loop that may not end
// expect: my.div in scf.for = 1
// expect: arith.divsi in scf.for = 0
func.func @f(%m: memref<8xi32>, %x: i32, %y: i32, %c: i1) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  scf.for %k = %c0 to %c8 step %c1 {
    %a = arith.divsi %x, %y : i32
    scf.while : () -> () {
      memref.store %x, %m[%k] : memref<8xi32>
      scf.condition(%c)
    } do {
      scf.yield
    }
    %b = "my.div"(%a, %y) : (i32, i32) -> i32
    "my.print"(%b) : (i32) -> ()
  }
  return
}

// -----

// case: an op that may trap passes a store and a loop that ends
// expect: my.div in scf.for = 0
func.func @f(%m: memref<8xi32>, %x: i32, %y: i32, %len: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  scf.for %k = %c0 to %c8 step %c1 {
    scf.for %l = %c0 to %len step %c1 {
      memref.store %x, %m[%l] : memref<8xi32>
    }
    %b = "my.div"(%x, %y) : (i32, i32) -> i32
    "my.print"(%b) : (i32) -> ()
  }
  return
}

// -----

// case: an op that may trap stays in a loop with no iterations
// expect: my.div in scf.for = 1
// expect: my.div in affine.for = 1
func.func @f(%x: i32, %y: i32) {
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  scf.for %k = %c8 to %c1 step %c1 {
    %a = "my.div"(%x, %y) : (i32, i32) -> i32
    "my.print"(%a) : (i32) -> ()
  }
  affine.for %k = 4 to 4 {
    %a = "my.div"(%x, %y) : (i32, i32) -> i32
    "my.print"(%a) : (i32) -> ()
  }
  return
}

// -----

// case: an unsigned loop from -1 does not run
// since: 22
// expect: my.div in scf.for = 1
func.func @f(%x: i32, %y: i32) {
  %from = arith.constant -1 : i32
  %one = arith.constant 1 : i32
  scf.for unsigned %k = %from to %one step %one : i32 {
    %a = "my.div"(%x, %y) : (i32, i32) -> i32
    "my.print"(%a) : (i32) -> ()
  }
  return
}

// -----

// case: an op under a condition stays there
// expect: my.div in scf.if = 1
// expect: memref.load in scf.if = 1
func.func @f(%m: memref<8xi32>, %y: i32, %i: index, %c: i1) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  scf.for %k = %c0 to %c8 step %c1 {
    scf.if %c {
      %a = memref.load %m[%i] : memref<8xi32>
      %b = "my.div"(%a, %y) : (i32, i32) -> i32
      "my.print"(%b) : (i32) -> ()
    }
  }
  return
}

// -----

// case: a read passes stores to other rows, and not to its own
// expect: memref.load in scf.for = 1
// expect: memref.load = 2
func.func @f(%i: index, %g: memref<2x8xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  scf.for %k = %c0 to %c8 step %c1 {
    %a = memref.load %g[%c0, %i] : memref<2x8xi32>
    %b = memref.load %g[%c1, %i] : memref<2x8xi32>
    %s = arith.addi %a, %b : i32
    memref.store %s, %g[%c1, %k] : memref<2x8xi32>
  }
  return
}

// -----

// case: only pure ops leave parallel loops
// expect: arith.addi in scf.parallel = 0
// expect: memref.load in scf.parallel = 1
// expect: arith.muli in scf.forall = 0
// expect: my.sum in scf.forall = 1
func.func @f(%m: memref<8xi32>, %x: i32, %y: i32, %i: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  scf.parallel (%k) = (%c0) to (%c8) step (%c1) {
    %a = memref.load %m[%i] : memref<8xi32>
    %s = arith.addi %x, %y : i32
    "my.print"(%a) : (i32) -> ()
    "my.print"(%s) : (i32) -> ()
  }
  scf.forall (%k) in (8) {
    %a = "my.sum"(%m) : (memref<8xi32>) -> i32
    %s = arith.muli %x, %y : i32
    "my.print"(%a) : (i32) -> ()
    "my.print"(%s) : (i32) -> ()
  }
  return
}

// -----

// case: a whole inner loop that only reads leaves the outer one
// expect: scf.for in scf.for = 0
// expect: memref.load in scf.for = 1
func.func @f(%m: memref<8xi32>, %x: i32, %len: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  scf.for %k = %c0 to %c8 step %c1 {
    %r = scf.for %l = %c0 to %len step %c1 iter_args(%s = %x) -> i32 {
      %a = memref.load %m[%l] : memref<8xi32>
      %t = arith.addi %s, %a : i32
      scf.yield %t : i32
    }
    "my.print"(%r) : (i32) -> ()
  }
  return
}

// -----

// case: an op stays if its region uses the loop's values
// expect: scf.if in scf.for = 1
func.func @f(%m: memref<8xi32>, %x: i32, %i: index, %c: i1) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  scf.for %k = %c0 to %c8 step %c1 {
    %r = scf.if %c -> index {
      scf.yield %k : index
    } else {
      scf.yield %i : index
    }
    memref.store %x, %m[%r] : memref<8xi32>
  }
  return
}

// -----

// case: allocations and convergent ops stay in their loop
// expect: memref.alloca in scf.for = 1
// expect: my.shuffle in scf.for = 1
// expect: gpu.shuffle in scf.for = 1
func.func private @keep(memref<8xi32>)
func.func @f(%x: i32, %y: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  scf.for %k = %c0 to %c8 step %c1 {
    %t = memref.alloca() : memref<8xi32>
    %a = "my.shuffle"(%x) : (i32) -> i32
    %b, %valid = gpu.shuffle xor %x, %y, %y : i32
    func.call @keep(%t) : (memref<8xi32>) -> ()
    "my.print"(%a) : (i32) -> ()
    "my.print"(%b) : (i32) -> ()
  }
  return
}

// -----

// case: a trap inside a pure op keeps it in a loop that may not run
// passes: opfx-licm
// expect: tensor.generate in scf.for = 2
// expect: tensor.extract in scf.for = 1
func.func @f(%x: i32, %y: i32, %i: index, %len: index, %t: tensor<8xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %k = %c0 to %len step %c1 {
    %a = tensor.generate {
    ^bb0(%l: index):
      %v = tensor.extract %t[%i] : tensor<8xi32>
      tensor.yield %v : i32
    } : tensor<8xi32>
    %b = tensor.generate {
    ^bb0(%l: index):
      %v = arith.remsi %x, %y : i32
      tensor.yield %v : i32
    } : tensor<8xi32>
    "my.print"(%a, %b) : (tensor<8xi32>, tensor<8xi32>) -> ()
  }
  return
}

// -----

// case: a division by a positive constant cannot trap
// passes: opfx-licm
// expect: arith.remsi in scf.for = 0
// expect: affine.apply in scf.for = 0
// expect: arith.remui in scf.for = 1
func.func @f(%i: index, %j: index, %len: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  scf.for %k = %c0 to %len step %c1 {
    %a = arith.remsi %i, %c8 : index
    %b = affine.apply affine_map<()[s0] -> (s0 floordiv 4)>()[%j]
    %d = arith.remui %i, %c0 : index
    "my.print"(%a, %b, %d) : (index, index, index) -> ()
  }
  return
}

// -----

// case: every other division stays in a loop that may not run
// passes: opfx-licm
// expect: arith.divui in scf.for = 1
// expect: arith.ceildivsi in scf.for = 1
// expect: arith.ceildivui in scf.for = 1
// expect: index.divs in scf.for = 1
// expect: index.divu in scf.for = 1
// expect: index.rems in scf.for = 1
// expect: index.remu in scf.for = 1
// expect: index.ceildivs in scf.for = 1
// expect: index.floordivs in scf.for = 1
// expect: llvm.udiv in scf.for = 1
// expect: llvm.srem in scf.for = 1
func.func @f(%x: i32, %y: i32, %i: index, %j: index, %len: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %k = %c0 to %len step %c1 {
    %r0 = arith.divui %x, %y : i32
    "my.print"(%r0) : (i32) -> ()
    %r1 = arith.ceildivsi %x, %y : i32
    "my.print"(%r1) : (i32) -> ()
    %r2 = arith.ceildivui %x, %y : i32
    "my.print"(%r2) : (i32) -> ()
    %r3 = index.divs %i, %j
    "my.print"(%r3) : (index) -> ()
    %r4 = index.divu %i, %j
    "my.print"(%r4) : (index) -> ()
    %r5 = index.rems %i, %j
    "my.print"(%r5) : (index) -> ()
    %r6 = index.remu %i, %j
    "my.print"(%r6) : (index) -> ()
    %r7 = index.ceildivs %i, %j
    "my.print"(%r7) : (index) -> ()
    %r8 = index.floordivs %i, %j
    "my.print"(%r8) : (index) -> ()
    %r9 = llvm.udiv %x, %y : i32
    "my.print"(%r9) : (i32) -> ()
    %r10 = llvm.srem %x, %y : i32
    "my.print"(%r10) : (i32) -> ()
  }
  return
}

// -----

// case: a linalg op on tensors moves with its linalg.index
// expect: linalg.generic in scf.for = 0
// expect: linalg.index in linalg.generic = 1
func.func @f(%t: tensor<8xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  scf.for %k = %c0 to %c8 step %c1 {
    %r = linalg.generic {indexing_maps = [affine_map<(d) -> (d)>], iterator_types = ["parallel"]} outs(%t : tensor<8xindex>) {
    ^bb0(%o: index):
      %l = linalg.index 0 : index
      linalg.yield %l : index
    } -> tensor<8xindex>
    "my.print"(%r) : (tensor<8xindex>) -> ()
  }
  return
}
