// case: a write in the other branch does not block a read
// expect: memref.load = 1
func.func @f(%m: memref<8xi32>, %i: index, %j: index, %c: i1) {
  %a = memref.load %m[%i] : memref<8xi32>
  scf.if %c {
    memref.store %a, %m[%j] : memref<8xi32>
  } else {
    %b = memref.load %m[%i] : memref<8xi32>
    "my.print"(%b) : (i32) -> ()
  }
  return
}

// -----

// case: a write in the other branch blocks a read in the next iteration
// expect: memref.load = 2
func.func @f(%m: memref<8xi32>, %i: index, %j: index, %len: index, %c: i1) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a = memref.load %m[%i] : memref<8xi32>
  scf.for %k = %c0 to %len step %c1 {
    scf.if %c {
      %b = memref.load %m[%i] : memref<8xi32>
      "my.print"(%b) : (i32) -> ()
    } else {
      memref.store %a, %m[%j] : memref<8xi32>
    }
  }
  return
}

// -----

// case: a write on a path that returns does not block a read
// expect: memref.load = 1
func.func @f(%m: memref<8xi32>, %i: index, %j: index, %c: i1) {
  %a = memref.load %m[%i] : memref<8xi32>
  cf.cond_br %c, ^leave, ^stay
^leave:
  memref.store %a, %m[%j] : memref<8xi32>
  return
^stay:
  %b = memref.load %m[%i] : memref<8xi32>
  "my.print"(%b) : (i32) -> ()
  return
}

// -----

// case: a write after a loop of blocks does not block a read in it
// expect: memref.load = 1
func.func @f(%m: memref<8xi32>, %i: index, %j: index, %c: i1) {
  %a = memref.load %m[%i] : memref<8xi32>
  cf.br ^head
^head:
  cf.cond_br %c, ^exit, ^body
^exit:
  memref.store %a, %m[%j] : memref<8xi32>
  return
^body:
  %b = memref.load %m[%i] : memref<8xi32>
  "my.print"(%b) : (i32) -> ()
  cf.br ^head
}

// -----

// case: a write in an irreducible cycle blocks a read
// expect: memref.load = 2
func.func @f(%m: memref<8xi32>, %i: index, %j: index, %c: i1) {
  %a = memref.load %m[%i] : memref<8xi32>
  cf.cond_br %c, ^one, ^two
^one:
  %b = memref.load %m[%i] : memref<8xi32>
  "my.print"(%b) : (i32) -> ()
  cf.cond_br %c, ^two, ^exit
^two:
  memref.store %a, %m[%j] : memref<8xi32>
  cf.br ^one
^exit:
  return
}

// -----

// case: a read in one branch does not serve the other, or what follows
// passes: opfx-cse
// expect: memref.load = 3
func.func @f(%m: memref<8xi32>, %i: index, %c: i1) {
  scf.if %c {
    %a = memref.load %m[%i] : memref<8xi32>
    "my.print"(%a) : (i32) -> ()
  } else {
    %b = memref.load %m[%i] : memref<8xi32>
    "my.print"(%b) : (i32) -> ()
  }
  %d = memref.load %m[%i] : memref<8xi32>
  "my.print"(%d) : (i32) -> ()
  return
}

// -----

// case: a stored value reaches a load across a branch that only reads
// passes: opfx-forward
// expect: memref.load = 0
func.func @f(%m: memref<8xi32>, %x: i32, %i: index, %c: i1) {
  memref.store %x, %m[%i] : memref<8xi32>
  scf.if %c {
    %a = memref.load %m[%i] : memref<8xi32>
    "my.print"(%a) : (i32) -> ()
  }
  %b = memref.load %m[%i] : memref<8xi32>
  "my.print"(%b) : (i32) -> ()
  return
}

// -----

// case: opfx-forward merges no loads
// passes: opfx-forward
// expect: memref.load = 2
func.func @f(%m: memref<8xi32>, %i: index) {
  %a = memref.load %m[%i] : memref<8xi32>
  %b = memref.load %m[%i] : memref<8xi32>
  "my.print"(%a) : (i32) -> ()
  "my.print"(%b) : (i32) -> ()
  return
}

// -----

// case: opfx-cse leaves the load after a store
// passes: opfx-cse
// expect: memref.load = 1
func.func @f(%m: memref<8xi32>, %x: i32, %i: index) {
  memref.store %x, %m[%i] : memref<8xi32>
  %a = memref.load %m[%i] : memref<8xi32>
  %b = memref.load %m[%i] : memref<8xi32>
  "my.print"(%a) : (i32) -> ()
  "my.print"(%b) : (i32) -> ()
  return
}

// -----

// case: equal constants name one element, whichever ops make them
// passes: opfx-forward
// expect: memref.load = 0
func.func @f(%m: memref<8xi32>, %x: i32) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : index
  memref.store %x, %m[%c0] : memref<8xi32>
  %a = memref.load %m[%zero] : memref<8xi32>
  "my.print"(%a) : (i32) -> ()
  return
}

// -----

// case: affine and memref accesses meet after the map
// expect: affine.load = 0
// expect: memref.load = 0
func.func @f(%m: memref<8xi32>, %x: i32, %y: i32) {
  %c0 = arith.constant 0 : index
  affine.store %x, %m[0] : memref<8xi32>
  affine.store %y, %m[%c0 + 1] : memref<8xi32>
  %a = memref.load %m[%c0] : memref<8xi32>
  %b = affine.load %m[1] : memref<8xi32>
  "my.print"(%a) : (i32) -> ()
  "my.print"(%b) : (i32) -> ()
  return
}

// -----

// case: equal affine expressions name one element, and others may not
// expect: affine.load = 1
func.func @f(%m: memref<8xi32>, %x: i32, %i: index) {
  affine.store %x, %m[%i floordiv 2] : memref<8xi32>
  %a = affine.load %m[%i floordiv 2] : memref<8xi32>
  %b = affine.load %m[%i floordiv 3] : memref<8xi32>
  "my.print"(%a) : (i32) -> ()
  "my.print"(%b) : (i32) -> ()
  return
}

// -----

// case: one pair of different constants tells rows apart
// expect: memref.load = 0
func.func @f(%x: i32, %y: i32, %i: index, %j: index, %g: memref<?x8xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  memref.store %x, %g[%c0, %i] : memref<?x8xi32>
  memref.store %y, %g[%c1, %j] : memref<?x8xi32>
  memref.store %y, %g[%c2, %c1] : memref<?x8xi32>
  %a = memref.load %g[%c0, %i] : memref<?x8xi32>
  "my.print"(%a) : (i32) -> ()
  return
}

// -----

// case: constants prove nothing with rows that overlap
// expect: memref.load = 1
func.func @f(%x: i32, %y: i32, %g: memref<2x2xi32, strided<[1, 1]>>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  memref.store %x, %g[%c0, %c1] : memref<2x2xi32, strided<[1, 1]>>
  memref.store %y, %g[%c1, %c0] : memref<2x2xi32, strided<[1, 1]>>
  %a = memref.load %g[%c0, %c1] : memref<2x2xi32, strided<[1, 1]>>
  "my.print"(%a) : (i32) -> ()
  return
}

// -----

// case: constants prove nothing with a zero stride
// since: 20
// expect: memref.load = 1
func.func @f(%x: i32, %y: i32, %g: memref<2x2xi32, strided<[0, 0]>>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  memref.store %x, %g[%c0, %c1] : memref<2x2xi32, strided<[0, 0]>>
  memref.store %y, %g[%c1, %c0] : memref<2x2xi32, strided<[0, 0]>>
  %a = memref.load %g[%c0, %c1] : memref<2x2xi32, strided<[0, 0]>>
  "my.print"(%a) : (i32) -> ()
  return
}

// -----

// case: constants prove nothing with dynamic strides
// expect: memref.load = 1
func.func @f(%x: i32, %y: i32, %g: memref<2x2xi32, strided<[?, ?]>>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  memref.store %x, %g[%c0, %c1] : memref<2x2xi32, strided<[?, ?]>>
  memref.store %y, %g[%c1, %c0] : memref<2x2xi32, strided<[?, ?]>>
  %a = memref.load %g[%c0, %c1] : memref<2x2xi32, strided<[?, ?]>>
  "my.print"(%a) : (i32) -> ()
  return
}

// -----

// case: an access wider than the element is not told apart by constants
// expect: memref.load = 1
func.func @f(%m: memref<8xi32>, %x: i32, %wide: i64) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  memref.store %x, %m[%c1] : memref<8xi32>
  "my.store"(%wide, %m, %c0) : (i64, memref<8xi32>, index) -> ()
  %a = memref.load %m[%c1] : memref<8xi32>
  "my.print"(%a) : (i32) -> ()
  return
}

// -----

// case: an attribute that is not ignored is part of the address
// expect: my.peek = 1
func.func @f(%x: i32, %p: !llvm.ptr) {
  "my.poke"(%p, %x) <{offset = 4}> : (!llvm.ptr, i32) -> ()
  %a = "my.peek"(%p) <{offset = 8}> : (!llvm.ptr) -> i32
  "my.print"(%a) : (i32) -> ()
  return
}

// -----

// case: a store with another effect still forwards, and stays
// expect: memref.load = 0
// expect: my.logged_store = 1
func.func @f(%m: memref<8xi32>, %x: i32, %i: index) {
  "my.logged_store"(%x, %m, %i) : (i32, memref<8xi32>, index) -> ()
  %a = memref.load %m[%i] : memref<8xi32>
  memref.store %a, %m[%i] : memref<8xi32>
  return
}

// -----

// case: commutative ops merge, and others do not
// passes: opfx-cse
// expect: arith.addi = 1
// expect: arith.subi = 2
func.func @f(%x: i32, %y: i32) {
  %a = arith.addi %x, %y : i32
  %b = arith.addi %y, %x : i32
  %d = arith.subi %x, %y : i32
  %e = arith.subi %y, %x : i32
  "my.print"(%a) : (i32) -> ()
  "my.print"(%b) : (i32) -> ()
  "my.print"(%d) : (i32) -> ()
  "my.print"(%e) : (i32) -> ()
  return
}

// -----

// case: equal ops with regions merge, unless what they read was written
// expect: scf.if = 3
func.func @f(%m: memref<8xi32>, %n: memref<8xi32>, %x: i32, %i: index, %j: index, %c: i1) {
  %a = scf.if %c -> i32 {
    %v = memref.load %m[%i] : memref<8xi32>
    %w = arith.addi %v, %x : i32
    scf.yield %w : i32
  } else {
    scf.yield %x : i32
  }
  "my.print"(%a) : (i32) -> ()
  %b = scf.if %c -> i32 {
    %v = memref.load %m[%i] : memref<8xi32>
    %w = arith.addi %v, %x : i32
    scf.yield %w : i32
  } else {
    scf.yield %x : i32
  }
  "my.print"(%b) : (i32) -> ()
  %d = scf.if %c -> i32 {
    %v = memref.load %m[%i] : memref<8xi32>
    %w = arith.muli %v, %x : i32
    scf.yield %w : i32
  } else {
    scf.yield %x : i32
  }
  "my.print"(%d) : (i32) -> ()
  memref.store %x, %n[%j] : memref<8xi32>
  %e = scf.if %c -> i32 {
    %v = memref.load %m[%i] : memref<8xi32>
    %w = arith.addi %v, %x : i32
    scf.yield %w : i32
  } else {
    scf.yield %x : i32
  }
  "my.print"(%e) : (i32) -> ()
  return
}

// -----

// case: a pure op merges into a parallel region, and a read does not
// expect: arith.addi = 1
// expect: memref.load = 2
func.func @f(%m: memref<8xi32>, %x: i32, %y: i32, %i: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %a = memref.load %m[%i] : memref<8xi32>
  %s = arith.addi %x, %y : i32
  "my.print"(%a) : (i32) -> ()
  "my.print"(%s) : (i32) -> ()
  scf.parallel (%k) = (%c0) to (%c8) step (%c1) {
    %b = memref.load %m[%i] : memref<8xi32>
    %d = memref.load %m[%i] : memref<8xi32>
    %t = arith.addi %x, %y : i32
    "my.print"(%b) : (i32) -> ()
    "my.print"(%d) : (i32) -> ()
    "my.print"(%t) : (i32) -> ()
  }
  return
}

// -----

// case: a read survives a parallel loop that writes elsewhere
// expect: memref.load = 1
func.func @f(%m: memref<8xi32>, %i: index) -> memref<8xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %t = memref.alloc() : memref<8xi32>
  %a = memref.load %m[%i] : memref<8xi32>
  scf.parallel (%k) = (%c0) to (%c8) step (%c1) {
    memref.store %a, %t[%k] : memref<8xi32>
  }
  %b = memref.load %m[%i] : memref<8xi32>
  "my.print"(%b) : (i32) -> ()
  return %t : memref<8xi32>
}

// -----

// case: nothing crosses an isolated or an unknown op
// expect: arith.constant = 3
func.func @f() {
  %a = arith.constant 7 : i32
  "my.print"(%a) : (i32) -> ()
  "my.kernel"() ({
    %b = arith.constant 7 : i32
    "my.print"(%b) : (i32) -> ()
  }) : () -> ()
  "other.region"() ({
    %d = arith.constant 7 : i32
    "my.print"(%d) : (i32) -> ()
  }) : () -> ()
  return
}

// -----

// case: a graph region has no memory facts
// expect: my.load = 2
// expect: my.store = 2
// expect: my.add = 1
func.func @f(%m: memref<8xi32>, %i: index) {
  "my.netlist"() ({
    "my.store"(%s, %m, %i) : (i32, memref<8xi32>, index) -> ()
    "my.store"(%t, %m, %i) : (i32, memref<8xi32>, index) -> ()
    %s = "my.add"(%a, %b) : (i32, i32) -> i32
    %t = "my.add"(%a, %b) : (i32, i32) -> i32
    %a = "my.load"(%m, %i) : (memref<8xi32>, index) -> i32
    %b = "my.load"(%m, %i) : (memref<8xi32>, index) -> i32
  }) : () -> ()
  return
}

// -----

// case: reads merge in an unknown op's region that writes nothing
// expect: memref.load = 1
func.func @f(%m: memref<8xi32>, %i: index) {
  "other.region"() ({
    %a = memref.load %m[%i] : memref<8xi32>
    %b = memref.load %m[%i] : memref<8xi32>
    "my.print"(%a) : (i32) -> ()
    "my.print"(%b) : (i32) -> ()
  }) : () -> ()
  return
}

// -----

// case: a recursive op may run its region again
// expect: memref.load = 2
func.func @f(%m: memref<8xi32>, %i: index, %j: index) {
  %a = memref.load %m[%i] : memref<8xi32>
  "my.scope"() ({
    %b = memref.load %m[%i] : memref<8xi32>
    "my.print"(%b) : (i32) -> ()
    memref.store %a, %m[%j] : memref<8xi32>
    "my.yield"() : () -> ()
  }) : () -> ()
  return
}

// -----

// case: an op's own write may come before its region
// expect: memref.load = 1
func.func @f(%m: memref<8xi32>, %x: i32, %i: index) {
  memref.store %x, %m[%i] : memref<8xi32>
  "my.update"(%m) ({
    %b = memref.load %m[%i] : memref<8xi32>
    "my.print"(%b) : (i32) -> ()
  }) : (memref<8xi32>) -> ()
  return
}

// -----

// case: a masked op is not its unmasked twin
// expect: vector.reduction = 2
func.func @f(%v: vector<4xi32>, %mask: vector<4xi1>) {
  %a = vector.reduction <add>, %v : vector<4xi32> into i32
  %b = vector.mask %mask { vector.reduction <add>, %v : vector<4xi32> into i32 } : vector<4xi1> -> i32
  "my.print"(%a) : (i32) -> ()
  "my.print"(%b) : (i32) -> ()
  return
}

// -----

// case: vector reads merge until a vector write
// expect: vector.load = 2
func.func @f(%m: memref<8xi32>, %n: memref<8xi32>, %i: index, %j: index) -> vector<4xi32> {
  %a = vector.load %m[%i] : memref<8xi32>, vector<4xi32>
  %b = vector.load %m[%i] : memref<8xi32>, vector<4xi32>
  %s = arith.addi %a, %b : vector<4xi32>
  vector.transfer_write %s, %n[%j] : vector<4xi32>, memref<8xi32>
  %d = vector.load %m[%i] : memref<8xi32>, vector<4xi32>
  return %d : vector<4xi32>
}

// -----

// case: reshape reads its shape
// expect: memref.reshape = 2
// expect: memref.store = 2
func.func @f(%m: memref<8xi32>, %i: index, %j: index) -> (memref<?xi32>, memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %shape = memref.alloca() : memref<1xindex>
  memref.store %i, %shape[%c0] : memref<1xindex>
  %a = memref.reshape %m(%shape) : (memref<8xi32>, memref<1xindex>) -> memref<?xi32>
  memref.store %j, %shape[%c0] : memref<1xindex>
  %b = memref.reshape %m(%shape) : (memref<8xi32>, memref<1xindex>) -> memref<?xi32>
  return %a, %b : memref<?xi32>, memref<?xi32>
}

// -----

// case: state meets only its relatives and what names nothing
// expect: my.now = 3
// expect: memref.load = 2
func.func @f(%m: memref<8xi32>, %n: memref<8xi32>, %i: index, %j: index) {
  %a = "my.now"() : () -> i32
  %l = memref.load %m[%i] : memref<8xi32>
  memref.store %a, %n[%j] : memref<8xi32>
  %r = "my.rand"() : () -> i32
  %b = "my.now"() : () -> i32
  %k = memref.load %m[%i] : memref<8xi32>
  "my.tick"() : () -> ()
  %d = "my.now"() : () -> i32
  %h = memref.load %m[%i] : memref<8xi32>
  "my.join"() : () -> ()
  %e = "my.now"() : () -> i32
  "my.print"(%b, %d, %e, %l, %k, %h) : (i32, i32, i32, i32, i32, i32) -> ()
  return
}

// -----

// case: a write to a resource reaches its descendants
// expect: my.lookup = 2
func.func @f(%p: !llvm.ptr, %q: !llvm.ptr) {
  %a = "my.lookup"(%p) : (!llvm.ptr) -> i32
  "my.stage"(%p, %a) : (!llvm.ptr, i32) -> ()
  %b = "my.lookup"(%p) : (!llvm.ptr) -> i32
  "my.upload"(%q) : (!llvm.ptr) -> ()
  %d = "my.lookup"(%p) : (!llvm.ptr) -> i32
  "my.print"(%b) : (i32) -> ()
  "my.print"(%d) : (i32) -> ()
  return
}

// -----

// case: unreachable blocks and unknown branches stay valid
// expect: memref.load = 3
// expect: other.branch = 1
func.func @f(%m: memref<8xi32>, %i: index) {
  %a = memref.load %m[%i] : memref<8xi32>
  "my.print"(%a) : (i32) -> ()
  "other.branch"()[^next, ^next] : () -> ()
^next:
  %b = memref.load %m[%i] : memref<8xi32>
  "my.print"(%b) : (i32) -> ()
  return
^never:
  %u = arith.addi %v, %v : i32
  %v = arith.addi %u, %u : i32
  %d = memref.load %m[%i] : memref<8xi32>
  "my.print"(%d) : (i32) -> ()
  cf.br ^never
}

// -----

// case: reads merge across a described branch
// expect: memref.load = 1
func.func @f(%m: memref<8xi32>, %i: index) {
  %a = memref.load %m[%i] : memref<8xi32>
  "my.print"(%a) : (i32) -> ()
  "my.goto"()[^next] : () -> ()
^next:
  %b = memref.load %m[%i] : memref<8xi32>
  "my.print"(%b) : (i32) -> ()
  return
}
