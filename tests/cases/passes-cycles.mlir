// case: a cycle promises to end only if every way round it does
// expect: llvm.call = 1
llvm.func @spin(%c: i1) {
  llvm.br ^head
^head:
  llvm.cond_br %c, ^endless, ^finite
^endless:
  llvm.br ^head
^finite:
  llvm.cond_br %c, ^head, ^end {loop_annotation = #llvm.loop_annotation<mustProgress = true>}
^end:
  llvm.return
}
llvm.func @f(%c: i1) {
  llvm.call @spin(%c) : (i1) -> ()
  llvm.return
}

// -----

// case: nothing is hoisted into the entry block of a SPIR-V loop
// expect: spirv.FAdd = 1
func.func @f(%c: i1, %p: !spirv.ptr<f32, Function>, %x: f32) {
  spirv.mlir.loop {
    spirv.Branch ^head
  ^head:
    spirv.BranchConditional %c, ^body, ^merge
  ^body:
    %y = spirv.FAdd %x, %x : f32
    spirv.Store "Function" %p, %y : f32
    spirv.Branch ^next
  ^next:
    spirv.Branch ^head
  ^merge:
    spirv.mlir.merge
  }
  return
}

// -----

// case: an edge of a computed goto gets no block for a load
// since: 21
// expect: llvm.br = 1
// expect: llvm.load = 1
llvm.func @f(%p: !llvm.ptr, %target: !llvm.ptr, %x: i32) -> i32 {
  llvm.indirectbr %target : !llvm.ptr, [^stores, ^join]
^stores:
  llvm.blocktag <id = 0>
  llvm.store %x, %p : i32, !llvm.ptr
  llvm.br ^join
^join:
  llvm.blocktag <id = 1>
  %v = llvm.load %p : !llvm.ptr -> i32
  llvm.return %v : i32
}

// -----

// case: a value goes along each of a switch's edges to one block
// expect: llvm.load = 0
llvm.func @f(%p: !llvm.ptr, %key: i32, %x: i32, %y: i32) -> i32 {
  llvm.store %x, %p : i32, !llvm.ptr
  llvm.switch %key : i32, ^join(%x : i32) [0: ^stores, 1: ^join(%y : i32), 2: ^join(%key : i32), 3: ^stores]
^stores:
  llvm.store %y, %p : i32, !llvm.ptr
  llvm.br ^join(%y : i32)
^join(%z: i32):
  %v = llvm.load %p : !llvm.ptr -> i32
  %sum = llvm.add %v, %z : i32
  llvm.return %sum : i32
}

// -----

// case: a join that an unreachable block also leads to stays valid
// expect: memref.store = 3
func.func @f(%m: memref<i32>, %c: i1, %x: i32, %y: i32) -> i32 {
  cf.cond_br %c, ^first, ^second
^first:
  memref.store %x, %m[] : memref<i32>
  cf.br ^join
^second:
  memref.store %y, %m[] : memref<i32>
  cf.br ^join
^lost(%own: memref<i32>):
  memref.store %y, %own[] : memref<i32>
  cf.cond_br %c, ^lost(%own : memref<i32>), ^join
^join:
  %v = memref.load %m[] : memref<i32>
  return %v : i32
}

// -----

// case: both regions of a while loop update one location
// expect: memref.load in scf.while = 0
// expect: memref.store in scf.while = 0
// expect: memref.store = 1
func.func @f(%m: memref<i32>, %n: i32) {
  scf.while : () -> () {
    %old = memref.load %m[] : memref<i32>
    %new = arith.addi %old, %old : i32
    memref.store %new, %m[] : memref<i32>
    %goes_on = arith.cmpi slt, %new, %n : i32
    scf.condition(%goes_on)
  } do {
    %old = memref.load %m[] : memref<i32>
    %new = arith.muli %old, %old : i32
    memref.store %new, %m[] : memref<i32>
    scf.yield
  }
  return
}

// -----

// case: an affine guard takes the counter of an outer loop as a dimension
// expect: affine.if = 1
// expect: affine.load in affine.if = 1
func.func @f(%m: memref<?xi32>, %n: index) {
  affine.for %i = 1 to %n {
    affine.for %j = affine_map<(i) -> (i)>(%i) to 64 {
      %old = affine.load %m[%j - 1] : memref<?xi32>
      %new = arith.addi %old, %old : i32
      affine.store %new, %m[%j] : memref<?xi32>
    }
  }
  return
}

// -----

// case: threads share an allocation from outside their loop, so a store to it stays under its condition
// expect: memref.store in scf.if = 1
func.func @f(%n: index, %x: i32, %c: i1) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = memref.alloca() : memref<i32>
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    affine.for %j = 0 to 8 {
      scf.if %c {
        memref.store %x, %m[] : memref<i32>
      }
    }
  }
  %v = memref.load %m[] : memref<i32>
  return %v : i32
}

// -----

// case: a store is copied to each of a loop's exits
// expect: memref.store = 2
func.func @f(%m: memref<i32>) {
  cf.br ^head
^head:
  %v = "my.rand"() : () -> i32
  memref.store %v, %m[] : memref<i32>
  cf.switch %v : i32, [default: ^head, 0: ^end, 1: ^end]
^end:
  return
}

// -----

// case: a store stays in a loop with too many exits to copy it to
// expect: memref.store = 1
func.func @f(%m: memref<i32>) {
  cf.br ^head
^head:
  %v = "my.rand"() : () -> i32
  memref.store %v, %m[] : memref<i32>
  cf.switch %v : i32, [default: ^head, 0: ^end, 1: ^end, 2: ^end, 3: ^end, 4: ^end, 5: ^end, 6: ^end, 7: ^end, 8: ^end]
^end:
  return
}

// -----

// case: a value that nothing reads enters an LLVM loop without an op of arith
// expect: arith.constant = 0
// expect: llvm.store = 1
llvm.func @f(%p: !llvm.ptr, %n: i32) {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %one = llvm.mlir.constant(1 : i32) : i32
  llvm.br ^head(%zero : i32)
^head(%i: i32):
  %goes_on = llvm.icmp "slt" %i, %n : i32
  llvm.cond_br %goes_on, ^body, ^end
^body:
  %next = llvm.add %i, %one : i32
  llvm.store %next, %p : i32, !llvm.ptr
  llvm.br ^head(%next : i32)
^end:
  llvm.return
}
