// case: a loop from which nothing would move gets no guard
// expect: scf.if = 0
func.func @f(%m: memref<?xi32>, %x: i32, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %a = arith.addi %x, %x : i32
    memref.store %a, %m[%i] : memref<?xi32>
  }
  return
}

// -----

// case: one guard serves two nested loops with one bound
// expect: scf.if = 1
// expect: memref.load in scf.for = 0
func.func @f(%m: memref<?xi32> {llvm.noalias}, %k: memref<i32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    scf.for %j = %c0 to %n step %c1 {
      %a = memref.load %k[] : memref<i32>
      memref.store %a, %m[%j] : memref<?xi32>
    }
  }
  return
}

// -----

// case: the guard of an affine loop is a set, and yields what the loop carries
// expect: affine.if = 1
// expect: affine.load in affine.for = 0
func.func @f(%k: memref<i32>, %x: i32, %n: index) -> i32 {
  %r = affine.for %i = 0 to min affine_map<()[s0] -> (8, s0)>()[%n] iter_args(%s = %x) -> i32 {
    %a = affine.load %k[] : memref<i32>
    %b = arith.muli %a, %s : i32
    affine.yield %b : i32
  }
  return %r : i32
}

// -----

// case: the guard alone moves nothing
// passes: opfx-guard
// expect: scf.if = 1
// expect: memref.load in scf.for = 1
func.func @f(%m: memref<?xi32> {llvm.noalias}, %k: memref<i32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %a = memref.load %k[] : memref<i32>
    memref.store %a, %m[%i] : memref<?xi32>
  }
  return
}

// -----

// case: a cycle gets a copy of its test, and its counter reaches the exit both ways
// expect: llvm.icmp = 2
// expect: llvm.load = 1
// expect: arith.cmpi = 0
llvm.func @f(%p: !llvm.ptr, %x: i32, %n: i32) -> i32 {
  llvm.br ^head(%x : i32)
^head(%i: i32):
  %go = llvm.icmp "slt" %i, %n : i32
  llvm.cond_br %go, ^body, ^end
^body:
  %a = llvm.load %p : !llvm.ptr -> i32
  %next = llvm.add %i, %a : i32
  llvm.br ^head(%next : i32)
^end:
  llvm.return %i : i32
}
