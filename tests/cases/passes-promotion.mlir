// case: a store leaves a loop that may not run, with no guard, if there is one before it
// passes: opfx-promote
// expect: memref.store in scf.for = 0
// expect: memref.load = 0
// expect: scf.if = 0
func.func @f(%m: memref<i32>, %x: i32, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  memref.store %x, %m[] : memref<i32>
  scf.for %i = %c0 to %n step %c1 {
    %a = memref.load %m[] : memref<i32>
    %b = arith.muli %a, %a : i32
    memref.store %b, %m[] : memref<i32>
  }
  return
}

// -----

// case: a store under a condition stays, and its load goes
// expect: memref.store in affine.for = 1
// expect: memref.load in affine.for = 0
func.func @f(%m: memref<i32>, %x: i32) {
  affine.for %i = 0 to 8 {
    %a = memref.load %m[] : memref<i32>
    %less = arith.cmpi slt, %a, %x : i32
    scf.if %less {
      %b = arith.addi %a, %a : i32
      memref.store %b, %m[] : memref<i32>
    }
  }
  return
}

// -----

// case: a store stays in a loop with a call that may not return
// expect: memref.store in affine.for = 1
// expect: memref.load in affine.for = 0
func.func private @spin(%c: i1) {
  cf.br ^again
^again:
  cf.cond_br %c, ^again, ^end
^end:
  return
}
func.func @f(%m: memref<i32>, %c: i1) {
  affine.for %i = 0 to 8 {
    %a = memref.load %m[] : memref<i32>
    %b = arith.addi %a, %a : i32
    memref.store %b, %m[] : memref<i32>
    func.call @spin(%c) : (i1) -> ()
  }
  return
}

// -----

// case: last iteration's element is carried
// expect: affine.load in affine.for = 0
// expect: affine.load = 1
func.func @f(%m: memref<8xi32>) {
  affine.for %i = 1 to 8 {
    %a = affine.load %m[%i - 1] : memref<8xi32>
    %b = arith.addi %a, %a : i32
    affine.store %b, %m[%i] : memref<8xi32>
  }
  return
}

// -----

// case: a load that one side has is added to the other, which had no block
// expect: memref.load = 1
// expect: memref.load in scf.if = 1
func.func @f(%m: memref<i32>, %x: i32, %c: i1) -> i32 {
  scf.if %c {
    memref.store %x, %m[] : memref<i32>
  }
  %a = memref.load %m[] : memref<i32>
  return %a : i32
}

// -----

// case: no load is added where none was certain to run
// expect: memref.load in scf.if = 1
// expect: memref.load = 1
// expect: scf.yield = 2
func.func @f(%m: memref<i32>, %x: i32, %c: i1, %d: i1) {
  scf.if %c {
    memref.store %x, %m[] : memref<i32>
  }
  scf.if %d {
    %a = memref.load %m[] : memref<i32>
    "my.print"(%a) : (i32) -> ()
  }
  return
}

// -----

// case: a while loop carries a cell through both regions
// expect: memref.load in scf.while = 0
// expect: memref.store in scf.while = 0
func.func @f(%m: memref<i32>, %x: i32) {
  scf.while : () -> () {
    %a = memref.load %m[] : memref<i32>
    %b = arith.addi %a, %x : i32
    memref.store %b, %m[] : memref<i32>
    %go = arith.cmpi slt, %b, %x : i32
    scf.condition(%go)
  } do {
    %d = memref.load %m[] : memref<i32>
    %e = arith.muli %d, %d : i32
    memref.store %e, %m[] : memref<i32>
    scf.yield
  }
  return
}

// -----

// case: each exit of a cycle gets the store
// expect: llvm.store = 2
// expect: llvm.load = 1
// expect: arith.constant = 0
llvm.func @f(%p: !llvm.ptr, %x: i32, %c: i1) {
  llvm.br ^head
^head:
  %a = llvm.load %p : !llvm.ptr -> i32
  %b = llvm.add %a, %x : i32
  llvm.store %b, %p : i32, !llvm.ptr
  llvm.cond_br %c, ^latch, ^end
^latch:
  %go = llvm.icmp "slt" %b, %x : i32
  llvm.cond_br %go, ^head, ^end
^end:
  llvm.return
}

// -----

// case: a masked load after a store chooses between the value and its fallback
// expect: vector.maskedload = 0
// expect: arith.select = 1
func.func @f(%m: memref<8xi32>, %i: index, %k: vector<4xi1>, %v: vector<4xi32>, %w: vector<4xi32>) -> vector<4xi32> {
  vector.maskedstore %m[%i], %k, %v : memref<8xi32>, vector<4xi1>, vector<4xi32>
  %r = vector.maskedload %m[%i], %k, %w : memref<8xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  return %r : vector<4xi32>
}

// -----

// case: a read of a private copy reads its source, and the copy goes
// expect: memref.copy = 0
// expect: memref.alloc = 0
func.func @f(%m: memref<8xi32>, %i: index) -> i32 {
  %t = memref.alloc() : memref<8xi32>
  memref.copy %m, %t : memref<8xi32> to memref<8xi32>
  %a = memref.load %t[%i] : memref<8xi32>
  return %a : i32
}
