// case: index divisions stay in a loop that may not run
// passes: opfx-licm
// expect: index.divs in scf.for = 1
// expect: index.remu in scf.for = 1
// expect: index.floordivs in scf.for = 1
func.func @f(%i: index, %j: index, %len: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %k = %c0 to %len step %c1 {
    %a = index.divs %i, %j
    %b = index.remu %i, %j
    %e = index.floordivs %i, %j
    "my.print"(%a, %b, %e) : (index, index, index) -> ()
  }
  return
}

// -----

// case: a dynamic basis may trap, a static one does not
// passes: opfx-licm
// expect: affine.delinearize_index in scf.for = 1
// expect: affine.delinearize_index = 2
// since: 20
func.func @f(%i: index, %j: index, %len: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %k = %c0 to %len step %c1 {
    %a:2 = affine.delinearize_index %i into (4, %j) : index, index
    %b:2 = affine.delinearize_index %i into (4, 4) : index, index
    "my.print"(%a#0, %b#1) : (index, index) -> ()
  }
  return
}

// -----

// case: an affine condition that divides may trap
// passes: opfx-licm
// expect: affine.if in scf.for = 1
func.func @f(%x: i32, %y: i32, %i: index, %j: index, %len: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %k = %c0 to %len step %c1 {
    %a = affine.if affine_set<()[s0, s1] : (s0 floordiv s1 - 2 >= 0)>()[%i, %j] -> i32 {
      affine.yield %y : i32
    } else {
      affine.yield %x : i32
    }
    "my.print"(%a) : (i32) -> ()
  }
  return
}

// -----

// case: an affine bound that divides may trap
// passes: opfx-licm
// expect: affine.for in scf.for = 1
func.func @f(%x: i32, %i: index, %j: index, %len: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %k = %c0 to %len step %c1 {
    %a = affine.for %l = 0 to affine_map<()[s0, s1] -> (s0 floordiv s1)>()[%i, %j] iter_args(%s = %x) -> i32 {
      %t = arith.addi %s, %s : i32
      affine.yield %t : i32
    }
    "my.print"(%a) : (i32) -> ()
  }
  return
}

// -----

// case: a narrow loop up to a negative bound never runs
// expect: memref.load in scf.for = 1
func.func @f(%m: memref<8xi32>, %i: index) {
  %from = arith.constant 0 : i8
  %to = arith.constant 200 : i8
  %by = arith.constant 1 : i8
  scf.for %k = %from to %to step %by : i8 {
    %a = memref.load %m[%i] : memref<8xi32>
    "my.print"(%a) : (i32) -> ()
  }
  return
}

// -----

// case: a read leaves a loop over i32 with a dynamic step
// expect: memref.load in scf.for = 0
func.func @f(%m: memref<8xi32>, %x: i32, %i: index) {
  %from = arith.constant -4 : i32
  %to = arith.constant 4 : i32
  scf.for %k = %from to %to step %x : i32 {
    %a = memref.load %m[%i] : memref<8xi32>
    "my.print"(%a) : (i32) -> ()
  }
  return
}

// -----

// case: an affine loop up to a minimum may not run
// passes: opfx-licm
// expect: memref.load in affine.for = 1
func.func @f(%m: memref<8xi32>, %i: index, %len: index) {
  affine.for %k = 0 to min affine_map<()[s0] -> (8, s0)>()[%len] {
    %a = memref.load %m[%i] : memref<8xi32>
    "my.print"(%a) : (i32) -> ()
  }
  return
}

// -----

// case: a read leaves an affine loop whose bound is a constant operand
// expect: memref.load in affine.for = 0
func.func @f(%m: memref<8xi32>, %i: index) {
  %c8 = arith.constant 8 : index
  affine.for %k = 0 to %c8 {
    %a = memref.load %m[%i] : memref<8xi32>
    "my.print"(%a) : (i32) -> ()
  }
  return
}

// -----

// case: a call after a read of a private buffer does not
// expect: memref.load in scf.for = 0
func.func private @unknown()
func.func @f(%x: i32, %i: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %t = memref.alloc() : memref<8xi32>
  "my.fill"(%x, %t) : (i32, memref<8xi32>) -> ()
  scf.for %k = %c0 to %c8 step %c1 {
    %a = memref.load %t[%i] : memref<8xi32>
    func.call @unknown() : () -> ()
    "my.print"(%a) : (i32) -> ()
  }
  return
}

// -----

// case: a cycle of blocks before a division keeps it in the loop
// passes: opfx-licm
// expect: my.div in scf.for = 1
func.func @f(%m: memref<8xi32>, %x: i32, %y: i32, %c: i1) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  scf.for %k = %c0 to %c8 step %c1 {
    scf.execute_region {
      cf.br ^again
    ^again:
      memref.store %x, %m[%k] : memref<8xi32>
      cf.cond_br %c, ^again, ^end
    ^end:
      scf.yield
    }
    %a = "my.div"(%x, %y) : (i32, i32) -> i32
    memref.store %a, %m[%k] : memref<8xi32>
  }
  return
}

// -----

// case: a described region before a division may be endless
// passes: opfx-licm
// expect: my.div in scf.for = 1
func.func @f(%m: memref<8xi32>, %x: i32, %y: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  scf.for %k = %c0 to %c8 step %c1 {
    "my.scope"() ({
      memref.store %x, %m[%k] : memref<8xi32>
      "my.yield"() : () -> ()
    }) : () -> ()
    %a = "my.div"(%x, %y) : (i32, i32) -> i32
    memref.store %a, %m[%k] : memref<8xi32>
  }
  return
}

// -----

// case: a print in the outer loop keeps a read in that one alone
// expect: memref.load in scf.for = 1
// expect: memref.load in affine.for = 0
func.func @f(%na: memref<8xi32> {llvm.noalias}, %nb: memref<8xi32> {llvm.noalias}, %x: i32, %i: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  scf.for %k = %c0 to %c8 step %c1 {
    "my.print"(%x) : (i32) -> ()
    affine.for %l = 0 to 8 {
      %a = memref.load %na[%i] : memref<8xi32>
      memref.store %a, %nb[%l] : memref<8xi32>
    }
  }
  return
}

// -----

// case: a read stays in a loop that frees its buffer
// expect: memref.load in scf.for = 1
func.func @f(%m: memref<8xi32>, %n: memref<8xi32>, %i: index, %c: i1) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  scf.for %k = %c0 to %c8 step %c1 {
    %a = memref.load %m[%i] : memref<8xi32>
    "my.print"(%a) : (i32) -> ()
    scf.if %c {
      memref.dealloc %n : memref<8xi32>
    }
  }
  return
}

// -----

// case: a while loop with no effects is not speculated
// passes: opfx-licm
// expect: scf.while in scf.for = 1
func.func @f(%x: i32, %y: i32, %len: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %k = %c0 to %len step %c1 {
    %r = scf.while (%a = %x) : (i32) -> i32 {
      %e = arith.cmpi ne, %a, %y : i32
      scf.condition(%e) %a : i32
    } do {
    ^bb0(%b: i32):
      %t = arith.addi %b, %b : i32
      scf.yield %t : i32
    }
    "my.print"(%r) : (i32) -> ()
  }
  return
}

// -----

// case: a cycle of blocks is not speculated
// passes: opfx-licm
// expect: my.scope in scf.for = 1
func.func @f(%x: i32, %len: index, %c: i1) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %k = %c0 to %len step %c1 {
    %a = "my.scope"() ({
      cf.br ^again
    ^again:
      cf.cond_br %c, ^again, ^end
    ^end:
      "my.yield"(%x) : (i32) -> ()
    }) : () -> i32
    "my.print"(%a) : (i32) -> ()
  }
  return
}

// -----

// case: an insertion into a tensor may be out of bounds
// passes: opfx-licm
// expect: tensor.insert in scf.for = 1
func.func @f(%x: i32, %i: index, %len: index, %ten: tensor<8xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %k = %c0 to %len step %c1 {
    %a = tensor.insert %x into %ten[%i] : tensor<8xi32>
    "my.print"(%a) : (tensor<8xi32>) -> ()
  }
  return
}

// -----

// case: a transfer from a tensor may be out of bounds
// passes: opfx-licm
// expect: vector.transfer_read in scf.for = 1
func.func @f(%x: i32, %i: index, %len: index, %ten: tensor<8xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %k = %c0 to %len step %c1 {
    %a = vector.transfer_read %ten[%i], %x {in_bounds = [true]} : tensor<8xi32>, vector<4xi32>
    "my.print"(%a) : (vector<4xi32>) -> ()
  }
  return
}

// -----

// case: an integer power may divide by zero
// passes: opfx-licm
// expect: math.ipowi in scf.for = 1
func.func @f(%x: i32, %y: i32, %len: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %k = %c0 to %len step %c1 {
    %a = math.ipowi %x, %y : i32
    "my.print"(%a) : (i32) -> ()
  }
  return
}

// -----

// case: division by minus one may overflow
// passes: opfx-licm
// expect: arith.divsi in scf.for = 1
// expect: arith.remsi in scf.for = 1
// expect: arith.floordivsi in scf.for = 1
// expect: arith.ceildivsi in scf.for = 1
// expect: llvm.sdiv in scf.for = 1
func.func @f(%x: i32, %len: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %z = arith.constant -1 : i32
  scf.for %k = %c0 to %len step %c1 {
    %a = arith.divsi %x, %z : i32
    %b = arith.remsi %x, %z : i32
    %e = arith.floordivsi %x, %z : i32
    %f = arith.ceildivsi %x, %z : i32
    %g = llvm.sdiv %x, %z : i32
    "my.print"(%a, %b, %e, %f, %g) : (i32, i32, i32, i32, i32) -> ()
  }
  return
}

// -----

// case: a division stays in a parallel loop with an empty dimension
// expect: my.div in scf.parallel = 1
// expect: my.div in scf.forall = 1
// expect: my.div in affine.parallel = 1
func.func @f(%m: memref<8xi32>, %x: i32, %y: i32, %len: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  scf.parallel (%k, %l) = (%c0, %c0) to (%c8, %c0) step (%c1, %c1) {
    %a = "my.div"(%x, %x) : (i32, i32) -> i32
    memref.store %a, %m[%k] : memref<8xi32>
  }
  scf.forall (%k, %l) in (8, %len) {
    %a = "my.div"(%x, %y) : (i32, i32) -> i32
    memref.store %a, %m[%k] : memref<8xi32>
  }
  affine.parallel (%k, %l) = (0, 0) to (8, 0) {
    %a = "my.div"(%y, %y) : (i32, i32) -> i32
    memref.store %a, %m[%k] : memref<8xi32>
  }
  return
}

// -----

// case: an assumption stays in a loop that may not run
// passes: opfx-licm
// expect: memref.assume_alignment in scf.for = 1
// since: 21
func.func @f(%m: memref<8xi32>, %x: i32, %len: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %k = %c0 to %len step %c1 {
    %a = memref.assume_alignment %m, 16 : memref<8xi32>
    memref.store %x, %a[%k] : memref<8xi32>
  }
  return
}

// -----

// case: spirv divisions stay in a loop that may not run
// passes: opfx-licm
// expect: spirv.SDiv in scf.for = 1
// expect: spirv.UMod in scf.for = 1
func.func @f(%x: i32, %y: i32, %len: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %k = %c0 to %len step %c1 {
    %a = spirv.SDiv %x, %y : i32
    %b = spirv.UMod %x, %y : i32
    "my.print"(%a, %b) : (i32, i32) -> ()
  }
  return
}

// -----

// case: a pure op leaves a loop through regions that run once
// passes: opfx-licm
// expect: my.add in scf.for = 0
func.func @f(%x: i32, %y: i32, %len: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %k = %c0 to %len step %c1 {
    scf.execute_region {
      memref.alloca_scope {
        %a = "my.add"(%x, %y) : (i32, i32) -> i32
        "my.print"(%a) : (i32) -> ()
      }
      scf.yield
    }
  }
  return
}

// -----

// case: a read leaves a loop through an alloca scope
// expect: memref.load in scf.for = 0
func.func @f(%na: memref<8xi32> {llvm.noalias}, %nb: memref<8xi32> {llvm.noalias}, %i: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  scf.for %k = %c0 to %c8 step %c1 {
    memref.alloca_scope {
      %a = memref.load %na[%i] : memref<8xi32>
      memref.store %a, %nb[%k] : memref<8xi32>
    }
  }
  return
}

// -----

// case: an op that depends on the loop stays in its alloca scope
// expect: arith.muli in memref.alloca_scope = 1
// expect: memref.load in memref.alloca_scope = 1
func.func @f(%x: i32, %i: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  scf.for %k = %c0 to %c8 step %c1 {
    memref.alloca_scope {
      %t = memref.alloca() : memref<8xi32>
      "my.fill"(%x, %t) : (i32, memref<8xi32>) -> ()
      %a = arith.muli %k, %k : index
      %b = memref.load %t[%i] : memref<8xi32>
      "my.print"(%b, %a) : (i32, index) -> ()
    }
  }
  return
}

// -----

// case: a division stays behind a print that precedes its region
// expect: my.div in memref.alloca_scope = 1
func.func @f(%x: i32, %y: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  scf.for %k = %c0 to %c8 step %c1 {
    "my.print"(%x) : (i32) -> ()
    memref.alloca_scope {
      %a = "my.div"(%x, %y) : (i32, i32) -> i32
      "my.print"(%a) : (i32) -> ()
    }
  }
  return
}

// -----

// case: a division stays in a later block of a region that runs once
// expect: my.div in scf.execute_region = 1
func.func @f(%m: memref<8xi32>, %x: i32, %y: i32, %c: i1) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  scf.for %k = %c0 to %c8 step %c1 {
    scf.execute_region {
      cf.cond_br %c, ^then, ^end
    ^then:
      %a = "my.div"(%x, %y) : (i32, i32) -> i32
      memref.store %a, %m[%k] : memref<8xi32>
      cf.br ^end
    ^end:
      scf.yield
    }
  }
  return
}

// -----

// case: a region that runs once is no loop to leave
// passes: opfx-licm
// expect: my.add in memref.alloca_scope = 1
// expect: my.add in scf.for = 0
func.func @f(%x: i32, %y: i32, %len: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  memref.alloca_scope {
    scf.for %k = %c0 to %len step %c1 {
      %a = "my.add"(%x, %y) : (i32, i32) -> i32
      "my.print"(%a) : (i32) -> ()
    }
  }
  return
}
