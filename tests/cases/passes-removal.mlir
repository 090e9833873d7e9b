// case: a store that both branches overwrite is dead
// passes: opfx-dse
// expect: my.store = 0
// expect: memref.store = 2
func.func @f(%m: memref<8xi32>, %x: i32, %y: i32, %i: index, %c: i1) {
  "my.store"(%x, %m, %i) : (i32, memref<8xi32>, index) -> ()
  scf.if %c {
    memref.store %y, %m[%i] : memref<8xi32>
  } else {
    memref.store %x, %m[%i] : memref<8xi32>
  }
  return
}

// -----

// case: a store that one branch, or a loop that may not run, overwrites stays
// passes: opfx-dse
// expect: memref.store = 3
func.func @f(%m: memref<8xi32>, %x: i32, %y: i32, %i: index, %len: index, %c: i1) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  memref.store %x, %m[%i] : memref<8xi32>
  scf.if %c {
    memref.store %y, %m[%i] : memref<8xi32>
  }
  scf.for %k = %c0 to %len step %c1 {
    memref.store %y, %m[%i] : memref<8xi32>
  }
  return
}

// -----

// case: a store that a certain loop overwrites is dead
// expect: memref.store = 1
// expect: memref.store in scf.for = 1
func.func private @unknown()
func.func @f(%m: memref<8xi32>, %x: i32, %y: i32, %i: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  memref.store %x, %m[%i] : memref<8xi32>
  scf.for %k = %c0 to %c8 step %c1 {
    memref.store %y, %m[%i] : memref<8xi32>
    func.call @unknown() : () -> ()
  }
  return
}

// -----

// case: a store is dead across a diamond, and not across an early return
// expect: memref.store = 2
func.func @f(%m: memref<8xi32>, %x: i32, %y: i32, %i: index, %c: i1) {
  memref.store %x, %m[%i] : memref<8xi32>
  cf.cond_br %c, ^left, ^join
^left:
  "my.print"(%x) : (i32) -> ()
  cf.br ^join
^join:
  memref.store %y, %m[%i] : memref<8xi32>
  cf.cond_br %c, ^exit, ^more
^exit:
  return
^more:
  memref.store %x, %m[%i] : memref<8xi32>
  return
}

// -----

// case: the next iteration stores to another element
// expect: memref.store = 2
func.func @f(%m: memref<8xi32>, %x: i32, %y: i32, %c: i1) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  cf.br ^loop(%c0 : index)
^loop(%k: index):
  memref.store %x, %m[%k] : memref<8xi32>
  %a = "my.sum"(%m) : (memref<8xi32>) -> i32
  "my.print"(%a) : (i32) -> ()
  %next = arith.addi %k, %c1 : index
  cf.cond_br %c, ^again, ^exit
^again:
  memref.store %y, %m[%k] : memref<8xi32>
  cf.br ^loop(%next : index)
^exit:
  return
}

// -----

// case: the next iteration overwrites the same element
// expect: memref.store = 1
func.func @f(%m: memref<8xi32>, %x: i32, %y: i32, %i: index, %c: i1) {
  cf.br ^loop
^loop:
  memref.store %x, %m[%i] : memref<8xi32>
  %a = "my.sum"(%m) : (memref<8xi32>) -> i32
  "my.print"(%a) : (i32) -> ()
  cf.cond_br %c, ^again, ^exit
^again:
  memref.store %y, %m[%i] : memref<8xi32>
  cf.br ^loop
^exit:
  return
}

// -----

// case: the next iteration's view reads this one's other element
// passes: opfx-dse
// expect: memref.store = 1
func.func @f(%x: i32, %len: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %t = memref.alloc() : memref<8xi32>
  scf.for %k = %c0 to %len step %c1 {
    %v = memref.subview %t[%k] [2] [1] : memref<8xi32> to memref<2xi32, strided<[1], offset: ?>>
    %a = memref.load %v[%c0] : memref<2xi32, strided<[1], offset: ?>>
    "my.print"(%a) : (i32) -> ()
    memref.store %x, %v[%c1] : memref<2xi32, strided<[1], offset: ?>>
  }
  memref.dealloc %t : memref<8xi32>
  return
}

// -----

// case: any write just before a free is dead, in a loop or through a view
// passes: opfx-dse
// expect: memref.store = 0
// expect: my.fill = 0
// expect: linalg.fill = 0
// expect: memref.dealloc = 1
func.func @f(%m: memref<8xi32>, %x: i32, %len: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %v = "my.view"(%m) : (memref<8xi32>) -> memref<8xi32>
  scf.for %k = %c0 to %len step %c1 {
    memref.store %x, %m[%k] : memref<8xi32>
  }
  "my.fill"(%x, %v) : (i32, memref<8xi32>) -> ()
  linalg.fill ins(%x : i32) outs(%m : memref<8xi32>)
  memref.dealloc %m : memref<8xi32>
  return
}

// -----

// case: a store stays before a free that may not happen, is of another buffer, or reads
// expect: memref.store = 3
func.func @f(%m: memref<8xi32>, %n: memref<8xi32>, %x: i32, %i: index, %c: i1, %z: memref<8xi32> {llvm.noalias}, %w: memref<8xi32> {llvm.noalias}) {
  memref.store %x, %m[%i] : memref<8xi32>
  memref.dealloc %n : memref<8xi32>
  memref.store %x, %z[%i] : memref<8xi32>
  scf.if %c {
    memref.dealloc %z : memref<8xi32>
  }
  memref.store %x, %w[%i] : memref<8xi32>
  "my.consume"(%w) : (memref<8xi32>) -> ()
  return
}

// -----

// case: a store after the last read of a private buffer is dead
// expect: memref.store = 1
func.func private @unknown()
func.func @f(%x: i32, %i: index, %j: index) -> i32 {
  %t = memref.alloca() : memref<8xi32>
  memref.store %x, %t[%i] : memref<8xi32>
  %a = "my.sum"(%t) : (memref<8xi32>) -> i32
  memref.store %a, %t[%j] : memref<8xi32>
  func.call @unknown() : () -> ()
  return %a : i32
}

// -----

// case: a chain of buffers that ends unread goes in one run
// passes: opfx-dse
// expect: memref.alloc = 0
// expect: memref.copy = 0
// expect: linalg.fill = 0
// expect: memref.dealloc = 0
func.func @f(%x: i32) {
  %t = memref.alloc() : memref<8xi32>
  %u = memref.alloc() : memref<8xi32>
  linalg.fill ins(%x : i32) outs(%t : memref<8xi32>)
  memref.copy %t, %u : memref<8xi32> to memref<8xi32>
  memref.dealloc %t : memref<8xi32>
  memref.dealloc %u : memref<8xi32>
  return
}

// -----

// case: a buffer that only feeds itself goes
// expect: memref.alloca = 0
// expect: scf.for = 0
func.func @f(%x: i32, %i: index, %len: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %t = memref.alloca() : memref<8xi32>
  scf.for %k = %c0 to %len step %c1 {
    %a = memref.load %t[%i] : memref<8xi32>
    %s = arith.addi %a, %x : i32
    memref.store %s, %t[%k] : memref<8xi32>
  }
  return
}

// -----

// case: an unread buffer that must stay keeps its free
// expect: memref.alloc = 1
// expect: memref.dealloc = 1
// expect: my.logged_store = 1
// expect: my.fill = 0
func.func @f(%x: i32, %i: index) {
  %t = memref.alloc() : memref<8xi32>
  "my.fill"(%x, %t) : (i32, memref<8xi32>) -> ()
  "my.logged_store"(%x, %t, %i) : (i32, memref<8xi32>, index) -> ()
  memref.dealloc %t : memref<8xi32>
  return
}

// -----

// case: a copy out of a buffer reads it
// expect: memref.store = 1
// expect: memref.copy = 1
func.func @f(%m: memref<8xi32>, %x: i32, %i: index) {
  %t = memref.alloc() : memref<8xi32>
  memref.store %x, %t[%i] : memref<8xi32>
  memref.copy %t, %m : memref<8xi32> to memref<8xi32>
  memref.dealloc %t : memref<8xi32>
  return
}

// -----

// case: a linalg op that writes only an unread buffer goes, unless its region does more
// expect: linalg.generic = 1
func.func @f(%m: memref<8xi32>, %x: i32, %i: index) {
  %t = memref.alloc() : memref<8xi32>
  linalg.generic {indexing_maps = [affine_map<(d) -> (d)>], iterator_types = ["parallel"]} outs(%t : memref<8xi32>) {
^bb0(%o: i32):
    linalg.yield %x : i32
  }
  linalg.generic {indexing_maps = [affine_map<(d) -> (d)>], iterator_types = ["parallel"]} outs(%t : memref<8xi32>) {
^bb0(%o: i32):
    memref.store %x, %m[%i] : memref<8xi32>
    linalg.yield %x : i32
  }
  return
}

// -----

// case: a barrier reads a buffer that nothing else does
// expect: memref.store = 1
func.func @f(%x: i32, %i: index) {
  %t = memref.alloc() : memref<8xi32>
  memref.store %x, %t[%i] : memref<8xi32>
  "my.fence"() : () -> ()
  return
}

// -----

// case: stores in a parallel region are not overwritten from outside
// expect: memref.store = 2
func.func @f(%m: memref<8xi32>, %x: i32, %y: i32, %i: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  scf.parallel (%k) = (%c0) to (%c8) step (%c1) {
    memref.store %x, %m[%i] : memref<8xi32>
  }
  memref.store %y, %m[%i] : memref<8xi32>
  return
}

// -----

// case: unused chains, reads, allocations and loops go in one sweep
// passes: opfx-dce
// expect: arith.addi = 0
// expect: my.sum = 0
// expect: my.alloc = 0
// expect: scf.for = 0
// expect: my.div = 0
// expect: my.rand = 1
// expect: other.op = 1
func.func @f(%x: i32, %len: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %t = "my.alloc"() : () -> memref<8xi32>
  %a = "my.sum"(%t) : (memref<8xi32>) -> i32
  %r = scf.for %k = %c0 to %len step %c1 iter_args(%s = %a) -> i32 {
    %b = arith.addi %s, %a : i32
    scf.yield %b : i32
  }
  %d = "my.div"(%r, %x) : (i32, i32) -> i32
  %e = "my.rand"() : () -> i32
  %f = "other.op"() : () -> i32
  return
}

// -----

// case: opfx-dce removes no store
// passes: opfx-dce
// expect: memref.store = 1
func.func @f(%x: i32, %i: index) {
  %t = memref.alloc() : memref<8xi32>
  memref.store %x, %t[%i] : memref<8xi32>
  return
}

// -----

// case: opfx-dse keeps a store for an unused read
// passes: opfx-dse
// expect: memref.store = 1
// expect: my.sum = 1
func.func @f(%x: i32, %i: index) {
  %t = memref.alloc() : memref<8xi32>
  memref.store %x, %t[%i] : memref<8xi32>
  %a = "my.sum"(%t) : (memref<8xi32>) -> i32
  return
}

// -----

// case: a pure op keeps the writes in its region while it is used
// expect: my.lambda = 1
// expect: memref.store = 1
func.func @f(%m: memref<8xi32>, %x: i32, %y: i32, %i: index) {
  %used = "my.lambda"() ({
    memref.store %x, %m[%i] : memref<8xi32>
  }) : () -> i32
  %unused = "my.lambda"() ({
    memref.store %y, %m[%i] : memref<8xi32>
  }) : () -> i32
  "my.print"(%used) : (i32) -> ()
  return
}

// -----

// case: parallel inserts stay with their loop
// expect: tensor.parallel_insert_slice = 1
// expect: scf.forall = 1
func.func @f(%t: tensor<8xi32>, %s: tensor<1xi32>) -> tensor<8xi32> {
  %r = scf.forall (%k) in (8) shared_outs(%o = %t) -> tensor<8xi32> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %s into %o[%k] [1] [1] : tensor<1xi32> into tensor<8xi32>
    }
  }
  return %r : tensor<8xi32>
}

// -----

// case: symbols and groups stay apart
// expect: my.add = 2
// expect: async.create_group = 2
func.func @f(%x: i32) {
  %c1 = arith.constant 1 : index
  %a = "my.add"(%x, %x) {sym_name = "a"} : (i32, i32) -> i32
  %b = "my.add"(%x, %x) {sym_name = "b"} : (i32, i32) -> i32
  %g = async.create_group %c1 : !async.group
  %h = async.create_group %c1 : !async.group
  async.await_all %g
  async.await_all %h
  return
}

// -----

// case: a chain of buffers, each kept only in the next, goes in one step
// passes: opfx-dse
// expect: llvm.store = 0
// expect: llvm.alloca = 0
llvm.func @f(%n: i64) {
  %a = llvm.alloca %n x i64 : (i64) -> !llvm.ptr
  %b = llvm.alloca %n x i64 : (i64) -> !llvm.ptr
  %c = llvm.alloca %n x i64 : (i64) -> !llvm.ptr
  llvm.store %n, %a : i64, !llvm.ptr
  llvm.store %a, %b : !llvm.ptr, !llvm.ptr
  llvm.store %b, %c : !llvm.ptr, !llvm.ptr
  "other.op"() : () -> ()
  llvm.return
}

// -----

// case: the chain stays if its last buffer is handed out
// expect: llvm.store = 3
llvm.func @f(%n: i64) {
  %a = llvm.alloca %n x i64 : (i64) -> !llvm.ptr
  %b = llvm.alloca %n x i64 : (i64) -> !llvm.ptr
  %c = llvm.alloca %n x i64 : (i64) -> !llvm.ptr
  llvm.store %n, %a : i64, !llvm.ptr
  llvm.store %a, %b : !llvm.ptr, !llvm.ptr
  llvm.store %b, %c : !llvm.ptr, !llvm.ptr
  "other.op"(%c) : (!llvm.ptr) -> ()
  llvm.return
}

// -----

// case: a buffer keeps its contents when a load of its address is forwarded
// expect: llvm.load = 0
// expect: llvm.store = 1
// expect: llvm.alloca = 1
llvm.func @f(%n: i64) {
  %a = llvm.alloca %n x i64 : (i64) -> !llvm.ptr
  %b = llvm.alloca %n x i64 : (i64) -> !llvm.ptr
  llvm.store %n, %a : i64, !llvm.ptr
  llvm.store %a, %b : !llvm.ptr, !llvm.ptr
  %p = llvm.load %b : !llvm.ptr -> !llvm.ptr
  "other.op"(%p) : (!llvm.ptr) -> ()
  llvm.return
}

// -----

// case: a write through a forwarded address is seen by a read by name
// expect: llvm.store = 1
llvm.func @f(%n: i64, %i: i64) -> i64 {
  %a = llvm.alloca %n x i64 : (i64) -> !llvm.ptr
  %b = llvm.alloca %n x i64 : (i64) -> !llvm.ptr
  llvm.store %a, %b : !llvm.ptr, !llvm.ptr
  %p = llvm.load %b : !llvm.ptr -> !llvm.ptr
  llvm.store %n, %p : i64, !llvm.ptr
  %q = llvm.getelementptr %a[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i64
  %v = llvm.load %q : !llvm.ptr -> i64
  llvm.return %v : i64
}

// -----

// case: a read through two copies stops at the one whose source has changed
// expect: memref.copy = 1
// expect: memref.store = 1
func.func @f(%m: memref<8xi32>, %x: i32, %i: index, %j: index) -> i32 {
  %a = memref.alloc() : memref<8xi32>
  %b = memref.alloc() : memref<8xi32>
  memref.copy %m, %a : memref<8xi32> to memref<8xi32>
  memref.copy %a, %b : memref<8xi32> to memref<8xi32>
  memref.store %x, %m[%j] : memref<8xi32>
  %v = memref.load %b[%i] : memref<8xi32>
  return %v : i32
}
