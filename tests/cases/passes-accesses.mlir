// case: a narrow store neither kills a wide one nor gives its value to a wide load
// expect: llvm.store = 2
// expect: llvm.load = 1
func.func @f(%p: !llvm.ptr, %x: i64, %y: i32) -> i64 {
  llvm.store %x, %p : i64, !llvm.ptr
  llvm.store %y, %p : i32, !llvm.ptr
  %v = llvm.load %p : !llvm.ptr -> i64
  return %v : i64
}

// -----

// case: a store that overlaps the end of a load comes between two such loads
// expect: llvm.load = 2
func.func @f(%p: !llvm.ptr, %y: i32) -> i64 {
  %q = llvm.getelementptr inbounds %p[1] : (!llvm.ptr) -> !llvm.ptr, i32
  %a = llvm.load %p : !llvm.ptr -> i64
  llvm.store %y, %q : i32, !llvm.ptr
  %b = llvm.load %p : !llvm.ptr -> i64
  %sum = llvm.add %a, %b : i64
  return %sum : i64
}

// -----

// case: volatile and atomic accesses are neither forwarded nor overwritten
// expect: llvm.store = 4
// expect: llvm.load = 2
func.func @f(%p: !llvm.ptr, %x: i32) -> i32 {
  llvm.store volatile %x, %p : i32, !llvm.ptr
  llvm.store %x, %p : i32, !llvm.ptr
  %a = llvm.load volatile %p : !llvm.ptr -> i32
  llvm.store %a, %p atomic release {alignment = 4} : i32, !llvm.ptr
  llvm.store %x, %p : i32, !llvm.ptr
  %b = llvm.load %p atomic acquire {alignment = 4} : !llvm.ptr -> i32
  return %b : i32
}

// -----

// case: a vector store gives its value to a load of the same lanes
// expect: vector.load = 0
func.func @f(%m: memref<8xf32>, %i: index, %v: vector<4xf32>) -> vector<4xf32> {
  vector.store %v, %m[%i] : memref<8xf32>, vector<4xf32>
  %r = vector.load %m[%i] : memref<8xf32>, vector<4xf32>
  return %r : vector<4xf32>
}

// -----

// case: a store to one lane comes between a vector store and its load
// expect: vector.load = 1
// expect: affine.vector_load = 1
func.func @f(%m: memref<8xf32>, %v: vector<4xf32>, %x: f32) -> (vector<4xf32>, vector<4xf32>) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  vector.store %v, %m[%c0] : memref<8xf32>, vector<4xf32>
  memref.store %x, %m[%c2] : memref<8xf32>
  %r = vector.load %m[%c0] : memref<8xf32>, vector<4xf32>
  affine.vector_store %v, %m[4] : memref<8xf32>, vector<4xf32>
  affine.store %x, %m[5] : memref<8xf32>
  %s = affine.vector_load %m[4] : memref<8xf32>, vector<4xf32>
  return %r, %s : vector<4xf32>, vector<4xf32>
}

// -----

// case: a masked store does not overwrite the other lanes
// expect: vector.store = 1
// expect: vector.load = 1
func.func @f(%m: memref<8xf32>, %i: index, %v: vector<4xf32>, %w: vector<4xf32>, %k: vector<4xi1>) -> vector<4xf32> {
  vector.store %v, %m[%i] : memref<8xf32>, vector<4xf32>
  vector.maskedstore %m[%i], %k, %w : memref<8xf32>, vector<4xi1>, vector<4xf32>
  %r = vector.load %m[%i] : memref<8xf32>, vector<4xf32>
  return %r : vector<4xf32>
}

// -----

// case: a debug intrinsic stays, and does not come between a store and its load
// expect: llvm.load = 0
// expect: llvm.intr.dbg.value = 1
func.func @f(%p: !llvm.ptr, %x: i32) -> i32 {
  llvm.store %x, %p : i32, !llvm.ptr
  llvm.intr.dbg.value #llvm.di_local_variable<scope = #llvm.di_file<"f.c" in ".">, name = "p"> = %p : !llvm.ptr
  %v = llvm.load %p : !llvm.ptr -> i32
  return %v : i32
}

// -----

// case: the markers of a lifetime stay, though nothing reads what they write
// since: 22
// expect: llvm.intr.lifetime.start = 1
// expect: llvm.intr.lifetime.end = 1
llvm.func @use(!llvm.ptr)
func.func @f(%x: i32) {
  %one = llvm.mlir.constant(1 : i32) : i32
  %t = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  llvm.intr.lifetime.start %t : !llvm.ptr
  llvm.store %x, %t : i32, !llvm.ptr
  llvm.call @use(%t) : (!llvm.ptr) -> ()
  llvm.intr.lifetime.end %t : !llvm.ptr
  return
}

// -----

// case: comparing the address of an llvm.alloca does not give it away
// expect: llvm.load = 0
llvm.func @unknown(i1)
func.func @f(%p: !llvm.ptr, %x: i32) -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %t = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  llvm.store %x, %t : i32, !llvm.ptr
  %same = llvm.icmp "eq" %t, %p : !llvm.ptr
  llvm.call @unknown(%same) : (i1) -> ()
  %v = llvm.load %t : !llvm.ptr -> i32
  return %v : i32
}

// -----

// case: each save and restore of the stack stays, and does not come between a store and its load
// expect: llvm.load = 0
// expect: llvm.intr.stacksave = 2
// expect: llvm.intr.stackrestore = 2
func.func @f(%p: !llvm.ptr, %x: i32) -> i32 {
  llvm.store %x, %p : i32, !llvm.ptr
  %outer = llvm.intr.stacksave : !llvm.ptr
  %inner = llvm.intr.stacksave : !llvm.ptr
  llvm.intr.stackrestore %inner : !llvm.ptr
  llvm.intr.stackrestore %outer : !llvm.ptr
  %v = llvm.load %p : !llvm.ptr -> i32
  return %v : i32
}
