// case: a write in the other case of a switch does not reach this one
// passes: opfx-cse
// expect: memref.load = 1
func.func @f(%m: memref<8xi32>, %x: i32, %i: index, %j: index) {
  %a = memref.load %m[%i] : memref<8xi32>
  scf.index_switch %j
  case 0 {
    memref.store %x, %m[%j] : memref<8xi32>
    scf.yield
  }
  default {
    %b = memref.load %m[%i] : memref<8xi32>
    "my.print"(%b) : (i32) -> ()
  }
  "my.print"(%a) : (i32) -> ()
  return
}

// -----

// case: a write in a later region of a described op may come first
// expect: memref.load = 2
func.func @f(%m: memref<8xi32>, %x: i32, %i: index, %j: index) {
  %a = memref.load %m[%i] : memref<8xi32>
  "my.scope"() ({
    %b = memref.load %m[%i] : memref<8xi32>
    "my.print"(%b) : (i32) -> ()
    "my.yield"() : () -> ()
  }, {
    memref.store %x, %m[%j] : memref<8xi32>
    "my.yield"() : () -> ()
  }) : () -> ()
  "my.print"(%a) : (i32) -> ()
  return
}

// -----

// case: a described region may never run
// expect: memref.store = 2
// expect: memref.load = 1
func.func @f(%m: memref<8xi32>, %x: i32, %y: i32, %i: index) {
  memref.store %y, %m[%i] : memref<8xi32>
  "my.scope"() ({
    memref.store %x, %m[%i] : memref<8xi32>
    "my.yield"() : () -> ()
  }) : () -> ()
  %a = memref.load %m[%i] : memref<8xi32>
  "my.print"(%a) : (i32) -> ()
  return
}

// -----

// case: the body of a while loop writes before its next condition
// expect: memref.load = 1
func.func @f(%m: memref<8xi32>, %x: i32, %y: i32, %i: index, %j: index) {
  memref.store %y, %m[%i] : memref<8xi32>
  scf.while : () -> () {
    %a = memref.load %m[%i] : memref<8xi32>
    %e = arith.cmpi ne, %a, %x : i32
    scf.condition(%e)
  } do {
    memref.store %x, %m[%j] : memref<8xi32>
    scf.yield
  }
  return
}

// -----

// case: a store reaches into a while loop that only reads
// expect: memref.load = 0
func.func @f(%m: memref<8xi32>, %y: i32, %i: index, %c: i1) {
  memref.store %y, %m[%i] : memref<8xi32>
  scf.while : () -> () {
    %a = memref.load %m[%i] : memref<8xi32>
    "my.print"(%a) : (i32) -> ()
    scf.condition(%c)
  } do {
    %b = memref.load %m[%i] : memref<8xi32>
    "my.print"(%b) : (i32) -> ()
    scf.yield
  }
  return
}

// -----

// case: a store reaches into execute_region and alloca_scope
// expect: memref.load = 0
func.func @f(%m: memref<8xi32>, %y: i32, %i: index) {
  memref.store %y, %m[%i] : memref<8xi32>
  scf.execute_region {
    %a = memref.load %m[%i] : memref<8xi32>
    "my.print"(%a) : (i32) -> ()
    cf.br ^next
  ^next:
    memref.alloca_scope {
      %b = memref.load %m[%i] : memref<8xi32>
      "my.print"(%b) : (i32) -> ()
    }
    scf.yield
  }
  return
}

// -----

// case: a store reaches into affine.if
// expect: affine.load = 0
func.func @f(%m: memref<8xi32>, %x: i32, %i: index) {
  affine.store %x, %m[0] : memref<8xi32>
  affine.if affine_set<(d0) : (d0 - 2 >= 0)>(%i) {
    %a = affine.load %m[0] : memref<8xi32>
    "my.print"(%a) : (i32) -> ()
  }
  return
}

// -----

// case: a store reaches a load past a diamond and a cycle that only read
// passes: opfx-forward
// expect: memref.load = 0
func.func @f(%m: memref<8xi32>, %x: i32, %i: index, %c: i1, %d: i1) {
  memref.store %x, %m[%i] : memref<8xi32>
  cf.cond_br %c, ^left, ^right
^left:
  %s = "my.sum"(%m) : (memref<8xi32>) -> i32
  "my.print"(%s) : (i32) -> ()
  cf.cond_br %d, ^right, ^end
^right:
  cf.cond_br %d, ^left, ^end
^end:
  %a = memref.load %m[%i] : memref<8xi32>
  "my.print"(%a) : (i32) -> ()
  return
}

// -----

// case: a write later in a block reaches its start around a self loop
// expect: memref.load = 1
func.func @f(%m: memref<8xi32>, %x: i32, %y: i32, %i: index, %j: index, %c: i1) {
  memref.store %x, %m[%i] : memref<8xi32>
  cf.br ^loop
^loop:
  %a = memref.load %m[%i] : memref<8xi32>
  "my.print"(%a) : (i32) -> ()
  memref.store %y, %m[%j] : memref<8xi32>
  cf.cond_br %c, ^loop, ^end
^end:
  return
}

// -----

// case: a write in an unreachable block reaches nothing
// expect: memref.load = 0
func.func @f(%m: memref<8xi32>, %x: i32, %y: i32, %i: index, %j: index) {
  memref.store %x, %m[%i] : memref<8xi32>
  cf.br ^end
^never:
  memref.store %y, %m[%j] : memref<8xi32>
  cf.br ^end
^end:
  %a = memref.load %m[%i] : memref<8xi32>
  "my.print"(%a) : (i32) -> ()
  return
}

// -----

// case: an unknown terminator may write
// expect: memref.load = 1
func.func @f(%m: memref<8xi32>, %x: i32, %i: index) {
  memref.store %x, %m[%i] : memref<8xi32>
  "other.jump"()[^next] : () -> ()
^next:
  %a = memref.load %m[%i] : memref<8xi32>
  "my.print"(%a) : (i32) -> ()
  return
}

// -----

// case: analysis starts afresh inside an unknown region
// expect: memref.load = 0
// expect: memref.store = 1
func.func @f(%m: memref<8xi32>, %x: i32, %y: i32, %i: index) {
  "other.region"() ({
    memref.store %y, %m[%i] : memref<8xi32>
    memref.store %x, %m[%i] : memref<8xi32>
    %a = memref.load %m[%i] : memref<8xi32>
    "my.print"(%a) : (i32) -> ()
    "other.end"() : () -> ()
  ^other:
    "other.end"() : () -> ()
  }) : () -> ()
  return
}

// -----

// case: pure ops merge in a graph region
// expect: my.add = 1
func.func @f(%x: i32, %y: i32) {
  "my.netlist"() ({
    "my.print"(%a, %b) : (i32, i32) -> ()
    %a = "my.add"(%x, %y) : (i32, i32) -> i32
    %b = "my.add"(%x, %y) : (i32, i32) -> i32
  }) : () -> ()
  return
}

// -----

// case: a cycle in a graph region stays valid
// expect: my.print = 1
func.func @f() {
  "my.netlist"() ({
    %a = "my.add"(%a, %b) : (i32, i32) -> i32
    %b = "my.add"(%a, %b) : (i32, i32) -> i32
    %v = "my.view"(%v) : (memref<8xi32>) -> memref<8xi32>
    "my.fill"(%b, %v) : (i32, memref<8xi32>) -> ()
    "my.print"(%a) : (i32) -> ()
  }) : () -> ()
  return
}

// -----

// case: unreachable blocks may use values in any order
// expect: my.print = 1
func.func @f(%m: memref<8xi32>, %i: index) {
  return
^a:
  %s = "my.add"(%t, %s) : (i32, i32) -> i32
  %t = "my.add"(%t, %s) : (i32, i32) -> i32
  memref.store %e, %m[%i] : memref<8xi32>
  %e = memref.load %m[%i] : memref<8xi32>
  "my.print"(%s) : (i32) -> ()
  cf.br ^a
}

// -----

// case: a value that only an unreachable block uses stays valid
// expect: my.print = 1
func.func @f(%x: i32, %i: index) {
  %t = memref.alloc() : memref<8xi32>
  %a = "my.add"(%x, %x) : (i32, i32) -> i32
  memref.store %x, %t[%i] : memref<8xi32>
  return
^a:
  %b = memref.load %t[%i] : memref<8xi32>
  "my.print"(%a, %b) : (i32, i32) -> ()
  return
}

// -----

// case: empty regions are harmless
// expect: memref.load = 0
// expect: my.scope = 0
func.func @f(%m: memref<8xi32>, %x: i32, %i: index) {
  memref.store %x, %m[%i] : memref<8xi32>
  "my.scope"() ({
  }, {
  }) : () -> ()
  %a = memref.load %m[%i] : memref<8xi32>
  "my.print"(%a) : (i32) -> ()
  return
}

// -----

// case: a store after a cycle overwrites only the last iteration's
// expect: memref.store = 2
func.func @f(%m: memref<8xi32>, %x: i32, %y: i32, %len: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  cf.br ^loop(%c0 : index)
^loop(%k: index):
  memref.store %x, %m[%k] : memref<8xi32>
  %next = arith.addi %k, %c1 : index
  %e = arith.cmpi ult, %next, %len : index
  cf.cond_br %e, ^loop(%next : index), ^end
^end:
  memref.store %y, %m[%k] : memref<8xi32>
  return
}

// -----

// case: a store in the latch is not overwritten by the header's
// expect: memref.store = 2
func.func @f(%m: memref<8xi32>, %x: i32, %y: i32, %len: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  cf.br ^loop(%c0 : index)
^loop(%k: index):
  memref.store %x, %m[%k] : memref<8xi32>
  %e = arith.cmpi ult, %k, %len : index
  cf.cond_br %e, ^latch, ^end
^latch:
  memref.store %y, %m[%k] : memref<8xi32>
  %next = arith.addi %k, %c1 : index
  cf.br ^loop(%next : index)
^end:
  return
}

// -----

// case: a store in a loop is read by the next iteration
// expect: memref.store = 2
func.func @f(%m: memref<8xi32>, %x: i32, %y: i32, %i: index, %len: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %k = %c0 to %len step %c1 {
    %a = "my.sum"(%m) : (memref<8xi32>) -> i32
    "my.print"(%a) : (i32) -> ()
    memref.store %x, %m[%i] : memref<8xi32>
  }
  memref.store %y, %m[%i] : memref<8xi32>
  return
}

// -----

// case: the last store to a stack buffer in a loop is read next time
// expect: memref.store = 1
func.func @f(%x: i32, %i: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %t = memref.alloca() : memref<8xi32>
  scf.for %k = %c0 to %c8 step %c1 {
    %a = "my.sum"(%t) : (memref<8xi32>) -> i32
    "my.print"(%a) : (i32) -> ()
    memref.store %x, %t[%i] : memref<8xi32>
  }
  return
}

// -----

// case: a loop that only allocates and frees goes
// expect: scf.for = 0
func.func @f(%x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  scf.for %k = %c0 to %c8 step %c1 {
    %t = memref.alloc() : memref<8xi32>
    memref.store %x, %t[%k] : memref<8xi32>
    memref.dealloc %t : memref<8xi32>
  }
  return
}

// -----

// case: a forwarded zero does not become the step of scf.parallel
// expect: scf.parallel = 1
// expect: memref.load = 1
func.func @f(%m: memref<8xi32>, %x: i32, %c: i1) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %t = memref.alloca() : memref<index>
  memref.store %c0, %t[] : memref<index>
  %a = memref.load %t[] : memref<index>
  scf.if %c {
    scf.parallel (%k) = (%c0) to (%c8) step (%a) {
      memref.store %x, %m[%k] : memref<8xi32>
    }
  }
  return
}

// -----

// case: a forwarded two does become the step of scf.parallel
// expect: scf.parallel = 1
// expect: memref.load = 0
func.func @f(%m: memref<8xi32>, %x: i32) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c8 = arith.constant 8 : index
  %t = memref.alloca() : memref<index>
  memref.store %c2, %t[] : memref<index>
  %a = memref.load %t[] : memref<index>
  scf.parallel (%k) = (%c0) to (%c8) step (%a) {
    memref.store %x, %m[%k] : memref<8xi32>
  }
  return
}

// -----

// case: a forwarded zero does not become a tile size
// expect: linalg.pack = 1
// expect: memref.load = 1
// since: 21
func.func @f(%c: i1, %ten: tensor<8xi32>) {
  %c0 = arith.constant 0 : index
  %t = memref.alloca() : memref<index>
  memref.store %c0, %t[] : memref<index>
  %a = memref.load %t[] : memref<index>
  %e = "other.get"() : () -> tensor<?x?xi32>
  scf.if %c {
    %r = linalg.pack %ten inner_dims_pos = [0] inner_tiles = [%a] into %e : tensor<8xi32> -> tensor<?x?xi32>
    "my.print"(%r) : (tensor<?x?xi32>) -> ()
  }
  return
}

// -----

// case: a forwarded size does not become a tile size that leaves a rest
// expect: linalg.pack = 1
// expect: memref.load = 1
// since: 21
func.func @f(%c: i1, %ten: tensor<8xi32>) {
  %c3 = arith.constant 3 : index
  %t = memref.alloca() : memref<index>
  memref.store %c3, %t[] : memref<index>
  %a = memref.load %t[] : memref<index>
  %e = "other.get"() : () -> tensor<?x?xi32>
  scf.if %c {
    %r = linalg.pack %ten inner_dims_pos = [0] inner_tiles = [%a] into %e : tensor<8xi32> -> tensor<?x?xi32>
    "my.print"(%r) : (tensor<?x?xi32>) -> ()
  }
  return
}

// -----

// case: a forwarded value does not break an affine index
// expect: affine.store = 1
func.func @f(%m: memref<8xi32>, %x: i32) {
  %t = memref.alloca() : memref<index>
  %v = "other.get"() : () -> index
  memref.store %v, %t[] : memref<index>
  %a = memref.load %t[] : memref<index>
  affine.for %k = 0 to %a {
    affine.store %x, %m[%k + symbol(%a)] : memref<8xi32>
  }
  return
}

// -----

// case: a hoisted affine.apply stays valid
// expect: affine.apply in affine.for = 1
func.func @f(%mm: memref<4x4xi32>, %x: i32, %i: index) {
  affine.for %k = 0 to 4 {
    affine.for %l = 0 to 4 {
      %a = affine.apply affine_map<(d0) -> (d0 * 2)>(%k)
      %b = affine.apply affine_map<()[s0] -> (s0 * 2)>()[%i]
      affine.store %x, %mm[%a + %l, %b] : memref<4x4xi32>
    }
  }
  return
}

// -----

// case: ops in a reduction of scf.parallel stay valid
// expect: arith.addi in scf.reduce = 1
// expect: arith.muli = 1
func.func @f(%m: memref<8xi32>, %x: i32, %y: i32, %len: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.parallel (%k) = (%c0) to (%len) step (%c1) init (%x) -> i32 {
    %a = memref.load %m[%k] : memref<8xi32>
    scf.reduce(%a : i32) {
    ^bb0(%l: i32, %s: i32):
      %e = arith.muli %x, %y : i32
      %t = arith.addi %l, %e : i32
      scf.reduce.return %t : i32
    }
  }
  "my.print"(%r) : (i32) -> ()
  return
}
