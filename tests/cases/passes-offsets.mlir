// case: a transpose may have the type of its source
// expect: memref.load = 1
func.func @f(%m: memref<?x?xi32, strided<[?, ?]>>, %i: index, %j: index, %x: i32) -> i32 {
  %t = memref.transpose %m (i, j) -> (j, i) : memref<?x?xi32, strided<[?, ?]>> to memref<?x?xi32, strided<[?, ?]>>
  memref.store %x, %m[%i, %j] : memref<?x?xi32, strided<[?, ?]>>
  %v = memref.load %t[%i, %j] : memref<?x?xi32, strided<[?, ?]>>
  return %v : i32
}

// -----

// case: two expansions of one type may have rows of different lengths
// expect: memref.load = 1
func.func @f(%m: memref<?xi32>, %a: index, %b: index, %i: index, %j: index, %x: i32) -> i32 {
  %p = memref.expand_shape %m [[0, 1]] output_shape [%a, %b] : memref<?xi32> into memref<?x?xi32>
  %q = memref.expand_shape %m [[0, 1]] output_shape [%b, %a] : memref<?xi32> into memref<?x?xi32>
  memref.store %x, %p[%i, %j] : memref<?x?xi32>
  %v = memref.load %q[%i, %j] : memref<?x?xi32>
  return %v : i32
}

// -----

// case: two collapses of one type may join different dimensions
// expect: memref.load = 1
func.func @f(%m: memref<?x?x?xi32>, %i: index, %j: index, %x: i32) -> i32 {
  %p = memref.collapse_shape %m [[0, 1], [2]] : memref<?x?x?xi32> into memref<?x?xi32>
  %q = memref.collapse_shape %m [[0], [1, 2]] : memref<?x?x?xi32> into memref<?x?xi32>
  memref.store %x, %p[%i, %j] : memref<?x?xi32>
  %v = memref.load %q[%i, %j] : memref<?x?xi32>
  return %v : i32
}

// -----

// case: a fill of a view does not overwrite a longer view of the same type
// expect: memref.store = 1
func.func @f(%m: memref<?xi8>, %long: index, %short: index, %i: index, %x: i32, %y: i32) {
  %c0 = arith.constant 0 : index
  %p = memref.view %m[%c0][%long] : memref<?xi8> to memref<?xi32>
  %q = memref.view %m[%c0][%short] : memref<?xi8> to memref<?xi32>
  memref.store %x, %p[%i] : memref<?xi32>
  linalg.fill ins(%y : i32) outs(%q : memref<?xi32>)
  return
}

// -----

// case: a fill of a window does not overwrite a longer window of the same type
// expect: linalg.fill = 2
func.func @f(%m: memref<?xi32>, %long: index, %short: index, %x: i32, %y: i32) {
  %p = memref.subview %m[0] [%long] [1] : memref<?xi32> to memref<?xi32, strided<[1]>>
  %q = memref.subview %m[0] [%short] [1] : memref<?xi32> to memref<?xi32, strided<[1]>>
  linalg.fill ins(%x : i32) outs(%p : memref<?xi32, strided<[1]>>)
  linalg.fill ins(%y : i32) outs(%q : memref<?xi32, strided<[1]>>)
  return
}

// -----

// case: a vector that is wider than a row reaches the next
// expect: memref.load = 1
func.func @f(%m: memref<4x4xi32>, %wide: vector<8xi32>, %j: index, %x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  memref.store %x, %m[%c1, %c0] : memref<4x4xi32>
  vector.store %wide, %m[%c0, %j] : memref<4x4xi32>, vector<8xi32>
  %v = memref.load %m[%c1, %c0] : memref<4x4xi32>
  return %v : i32
}

// -----

// case: a scalable vector reaches past its least size
// expect: llvm.load = 1
llvm.func @f(%p: !llvm.ptr, %wide: vector<[4]xi32>, %x: i32) -> i32 {
  %q = llvm.getelementptr %p[4] : (!llvm.ptr) -> !llvm.ptr, i32
  llvm.store %x, %q : i32, !llvm.ptr
  llvm.store %wide, %p : vector<[4]xi32>, !llvm.ptr
  %v = llvm.load %q : !llvm.ptr -> i32
  llvm.return %v : i32
}

// -----

// case: a transfer that permutes its vector gives no value to one that does not
// expect: vector.transfer_read = 1
func.func @f(%m: memref<8x8xi32>, %tile: vector<4x4xi32>, %i: index, %pad: i32) -> vector<4x4xi32> {
  vector.transfer_write %tile, %m[%i, %i] {in_bounds = [true, true], permutation_map = affine_map<(i, j) -> (j, i)>} : vector<4x4xi32>, memref<8x8xi32>
  %v = vector.transfer_read %m[%i, %i], %pad {in_bounds = [true, true]} : memref<8x8xi32>, vector<4x4xi32>
  return %v : vector<4x4xi32>
}

// -----

// case: a write under vector.mask neither overwrites nor gives its value
// expect: vector.transfer_write = 2
// expect: vector.transfer_read = 1
func.func @f(%m: memref<8xi32>, %a: vector<4xi32>, %b: vector<4xi32>, %mask: vector<4xi1>, %i: index, %pad: i32) -> vector<4xi32> {
  vector.transfer_write %a, %m[%i] {in_bounds = [true]} : vector<4xi32>, memref<8xi32>
  vector.mask %mask { vector.transfer_write %b, %m[%i] {in_bounds = [true]} : vector<4xi32>, memref<8xi32> } : vector<4xi1>
  %v = vector.transfer_read %m[%i], %pad {in_bounds = [true]} : memref<8xi32>, vector<4xi32>
  return %v : vector<4xi32>
}

// -----

// case: 3 * i may be 3 * j + 1, since the products wrap; 2 * i is never 2 * j + 1
// expect: memref.load = 1
func.func @f(%m: memref<?xi32>, %i: index, %j: index, %x: i32, %y: i32) -> (i32, i32) {
  affine.store %x, %m[3 * symbol(%i)] : memref<?xi32>
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %i3 = arith.muli %i, %c3 : index
  %j3 = arith.muli %j, %c3 : index
  %next3 = arith.addi %j3, %c1 : index
  memref.store %y, %m[%next3] : memref<?xi32>
  %v = memref.load %m[%i3] : memref<?xi32>
  %i2 = arith.muli %i, %c2 : index
  %j2 = arith.muli %j, %c2 : index
  %next2 = arith.addi %j2, %c1 : index
  memref.store %x, %m[%i2] : memref<?xi32>
  memref.store %y, %m[%next2] : memref<?xi32>
  %w = memref.load %m[%i2] : memref<?xi32>
  return %v, %w : i32, i32
}

// -----

// case: two numbered memory spaces may be one memory
// expect: memref.load = 1
func.func @f(%a: memref<i32, 1>, %b: memref<i32, 2>, %x: i32, %y: i32) -> i32 {
  memref.store %x, %a[] : memref<i32, 1>
  memref.store %y, %b[] : memref<i32, 2>
  %v = memref.load %a[] : memref<i32, 1>
  return %v : i32
}

// -----

// case: a read of a private copy stays there once the source is freed
// expect: memref.copy = 1
func.func @f(%m: memref<4xi32>, %i: index) -> i32 {
  %copy = memref.alloca() : memref<4xi32>
  memref.copy %m, %copy : memref<4xi32> to memref<4xi32>
  memref.dealloc %m : memref<4xi32>
  %v = memref.load %copy[%i] : memref<4xi32>
  return %v : i32
}

// -----

// case: an affine load is not copied to where its subscript is no symbol
// expect: affine.load = 1
func.func @f(%m: memref<?xi32>, %n: i32, %c: i1, %x: i32) -> i32 {
  scf.if %c {
    %j = arith.index_cast %n : i32 to index
    memref.store %x, %m[%j] : memref<?xi32>
  }
  %k = arith.index_cast %n : i32 to index
  %v = affine.load %m[symbol(%k)] : memref<?xi32>
  return %v : i32
}

// -----

// case: a subscript that is constant only if nothing overflows may be outside its global
// expect: memref.load in scf.if = 1
memref.global "private" @g : memref<4xi32> = dense<0>
func.func @f(%x: i32, %c: i1) {
  %one = arith.constant 1 : i32
  %y = arith.addi %x, %one overflow<nsw> : i32
  %high = arith.index_cast %y : i32 to index
  %low = arith.index_cast %x : i32 to index
  %at = arith.subi %high, %low : index
  %g = memref.get_global @g : memref<4xi32>
  affine.for %i = 0 to 8 {
    scf.if %c {
      %v = memref.load %g[%at] : memref<4xi32>
      "my.print"(%v) : (i32) -> ()
    }
  }
  return
}

// -----

// case: a load may promise more alignment than its global has, where a test has shown that
// expect: llvm.load in scf.if = 1
llvm.mlir.global internal @bytes(dense<0> : tensor<16xi8>) {alignment = 1 : i64} : !llvm.array<16 x i8>
func.func @f(%is_aligned: i1) {
  %p = llvm.mlir.addressof @bytes : !llvm.ptr
  affine.for %i = 0 to 8 {
    scf.if %is_aligned {
      %v = llvm.load %p {alignment = 8 : i64} : !llvm.ptr -> i64
      "my.print"(%v) : (i64) -> ()
    }
  }
  return
}

// -----

// case: a foreign layout may put two subscripts in one place
// expect: affine.load = 1
func.func @f(%m: memref<8xi32, #q.tiled, 1>, %x: i32, %y: i32) -> i32 {
  affine.store %x, %m[0] : memref<8xi32, #q.tiled, 1>
  affine.store %y, %m[1] : memref<8xi32, #q.tiled, 1>
  %v = affine.load %m[0] : memref<8xi32, #q.tiled, 1>
  return %v : i32
}
