// case: vector loads merge and leave loops
// expect: vector.load = 1
// expect: vector.load in scf.for = 0
func.func @f(%na: memref<8xi32> {llvm.noalias}, %nb: memref<8xi32> {llvm.noalias}, %i: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  scf.for %k = %c0 to %c8 step %c1 {
    %a = vector.load %na[%i] : memref<8xi32>, vector<4xi32>
    vector.store %a, %nb[%k] : memref<8xi32>, vector<4xi32>
    %b = vector.load %na[%i] : memref<8xi32>, vector<4xi32>
    "my.print"(%b) : (vector<4xi32>) -> ()
  }
  return
}

// -----

// case: a vector load reads neighbouring indices
// expect: memref.store = 2
func.func @f(%m: memref<8xi32>, %x: i32, %y: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  memref.store %x, %m[%c1] : memref<8xi32>
  %a = vector.load %m[%c0] : memref<8xi32>, vector<4xi32>
  memref.store %y, %m[%c1] : memref<8xi32>
  "my.print"(%a) : (vector<4xi32>) -> ()
  return
}

// -----

// case: an affine vector store covers neighbouring indices
// expect: affine.load = 2
func.func @f(%m: memref<8xi32>, %vec: vector<4xi32>) {
  %a = affine.load %m[1] : memref<8xi32>
  affine.vector_store %vec, %m[0] : memref<8xi32>, vector<4xi32>
  %b = affine.load %m[1] : memref<8xi32>
  "my.print"(%a, %b) : (i32, i32) -> ()
  return
}

// -----

// case: a masked store overwrites nothing for certain
// expect: vector.store = 1
// expect: vector.load = 1
func.func @f(%m: memref<8xi32>, %vec: vector<4xi32>, %mask: vector<4xi1>) {
  %c0 = arith.constant 0 : index
  vector.store %vec, %m[%c0] : memref<8xi32>, vector<4xi32>
  %z = arith.addi %vec, %vec : vector<4xi32>
  vector.maskedstore %m[%c0], %mask, %z : memref<8xi32>, vector<4xi1>, vector<4xi32>
  %a = vector.load %m[%c0] : memref<8xi32>, vector<4xi32>
  "my.print"(%a) : (vector<4xi32>) -> ()
  return
}

// -----

// case: a masked reduction stays under its mask in a loop
// expect: vector.reduction in vector.mask = 1
func.func @f(%vec: vector<4xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  scf.for %k = %c0 to %c8 step %c1 {
    %lanes = vector.create_mask %k : vector<4xi1>
    %b = vector.mask %lanes { vector.reduction <add>, %vec : vector<4xi32> into i32 } : vector<4xi1> -> i32
    "my.print"(%b) : (i32) -> ()
  }
  return
}

// -----

// case: a masked write writes
// expect: memref.load = 2
func.func @f(%m: memref<8xi32>, %vec: vector<4xi32>, %mask: vector<4xi1>, %i: index, %j: index) {
  %a = memref.load %m[%i] : memref<8xi32>
  vector.mask %mask { vector.transfer_write %vec, %m[%j] : vector<4xi32>, memref<8xi32> } : vector<4xi1>
  %b = memref.load %m[%i] : memref<8xi32>
  "my.print"(%a, %b) : (i32, i32) -> ()
  return
}

// -----

// case: a masked write to an unread buffer stays valid
// expect: my.print = 1
func.func @f(%x: i32, %vec: vector<4xi32>, %mask: vector<4xi1>, %j: index) {
  %t = memref.alloc() : memref<8xi32>
  vector.mask %mask { vector.transfer_write %vec, %t[%j] : vector<4xi32>, memref<8xi32> } : vector<4xi1>
  "my.print"(%x) : (i32) -> ()
  return
}

// -----

// case: a buffer written only by vector ops goes
// expect: memref.alloc = 0
func.func @f(%vec: vector<4xi32>, %mask: vector<4xi1>, %i: index, %j: index) {
  %c0 = arith.constant 0 : index
  %t = memref.alloc() : memref<8xi32>
  vector.store %vec, %t[%i] : memref<8xi32>, vector<4xi32>
  vector.transfer_write %vec, %t[%j] : vector<4xi32>, memref<8xi32>
  vector.maskedstore %t[%c0], %mask, %vec : memref<8xi32>, vector<4xi1>, vector<4xi32>
  affine.vector_store %vec, %t[0] : memref<8xi32>, vector<4xi32>
  memref.dealloc %t : memref<8xi32>
  return
}

// -----

// case: a vector type cast is the same memory
// expect: memref.store = 1
func.func @f(%x: i32, %i: index) {
  %t = memref.alloc() : memref<8xi32>
  memref.store %x, %t[%i] : memref<8xi32>
  %v = vector.type_cast %t : memref<8xi32> to memref<vector<8xi32>>
  %a = memref.load %v[] : memref<vector<8xi32>>
  "my.print"(%a) : (vector<8xi32>) -> ()
  return
}

// -----

// case: a generic op with one live output stays
// expect: linalg.generic = 1
// expect: memref.alloc = 1
func.func @f(%m: memref<8xi32>, %x: i32) {
  %t = memref.alloc() : memref<8xi32>
  linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]} outs(%m, %t : memref<8xi32>, memref<8xi32>) {
  ^bb0(%a: i32, %o: i32):
    linalg.yield %x, %x : i32, i32
  }
  memref.dealloc %t : memref<8xi32>
  return
}

// -----

// case: a matmul reads its accumulator
// expect: linalg.fill = 1
// expect: memref.store = 1
func.func @f(%mm: memref<4x4xi32>, %x: i32, %y: i32, %i: index, %j: index) {
  %t = memref.alloc() : memref<4x4xi32>
  linalg.fill ins(%x : i32) outs(%t : memref<4x4xi32>)
  memref.store %y, %t[%i, %j] : memref<4x4xi32>
  linalg.matmul ins(%mm, %mm : memref<4x4xi32>, memref<4x4xi32>) outs(%t : memref<4x4xi32>)
  %a = memref.load %t[%i, %j] : memref<4x4xi32>
  "my.print"(%a) : (i32) -> ()
  return
}

// -----

// case: the body of a generic op sees its earlier writes
// expect: memref.load = 2
func.func @f(%m: memref<8xi32>, %i: index) {
  %a = memref.load %m[%i] : memref<8xi32>
  linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]} outs(%m : memref<8xi32>) {
  ^bb0(%o: i32):
    %b = memref.load %m[%i] : memref<8xi32>
    %s = arith.addi %a, %b : i32
    linalg.yield %s : i32
  }
  return
}

// -----

// case: a generic op on tensors that reads a buffer is a read
// expect: linalg.generic = 2
// expect: memref.store = 1
func.func @f(%m: memref<8xi32>, %x: i32, %i: index, %j: index, %ten: tensor<8xi32>) {
  %a = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]} outs(%ten : tensor<8xi32>) {
  ^bb0(%o: i32):
    %v = memref.load %m[%i] : memref<8xi32>
    linalg.yield %v : i32
  } -> tensor<8xi32>
  memref.store %x, %m[%j] : memref<8xi32>
  %b = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]} outs(%ten : tensor<8xi32>) {
  ^bb0(%o: i32):
    %v = memref.load %m[%i] : memref<8xi32>
    linalg.yield %v : i32
  } -> tensor<8xi32>
  "my.print"(%a, %b) : (tensor<8xi32>, tensor<8xi32>) -> ()
  return
}

// -----

// case: llvm loads merge across a store to another noalias argument
// expect: llvm.load = 1
func.func @f(%pa: !llvm.ptr {llvm.noalias}, %pb: !llvm.ptr {llvm.noalias}, %x: i32) {
  %a = llvm.load %pa : !llvm.ptr -> i32
  llvm.store %x, %pb : i32, !llvm.ptr
  %b = llvm.load %pa : !llvm.ptr -> i32
  "my.print"(%a, %b) : (i32, i32) -> ()
  return
}

// -----

// case: a stack slot that holds its own pointer escapes
// expect: llvm.store = 2
func.func @f(%x: i32) {
  %t = llvm.alloca %x x i32 : (i32) -> !llvm.ptr
  llvm.store %t, %t : !llvm.ptr, !llvm.ptr
  %u = llvm.load %t : !llvm.ptr -> i64
  %v = llvm.inttoptr %u : i64 to !llvm.ptr
  llvm.store %x, %t : i32, !llvm.ptr
  %a = llvm.load %v : !llvm.ptr -> i32
  "my.print"(%a) : (i32) -> ()
  return
}

// -----

// case: a monotonic load stays in a spin loop
// expect: llvm.load in scf.while = 1
func.func @f(%p: !llvm.ptr, %x: i32) {
  scf.while : () -> () {
    %a = llvm.load %p atomic monotonic {alignment = 4} : !llvm.ptr -> i32
    %e = arith.cmpi eq, %a, %x : i32
    scf.condition(%e)
  } do {
    scf.yield
  }
  "my.print"(%x) : (i32) -> ()
  return
}

// -----

// case: two llvm globals are distinct
// expect: llvm.load = 1
llvm.mlir.global internal @g(0 : i32) : i32
llvm.mlir.global internal @h(0 : i32) : i32
func.func @f(%x: i32) {
  %g = llvm.mlir.addressof @g : !llvm.ptr
  %h = llvm.mlir.addressof @h : !llvm.ptr
  %a = llvm.load %g : !llvm.ptr -> i32
  llvm.store %x, %h : i32, !llvm.ptr
  %b = llvm.load %g : !llvm.ptr -> i32
  "my.print"(%a, %b) : (i32, i32) -> ()
  return
}

// -----

// case: an llvm alias may be any global
// expect: llvm.load = 2
// since: 21
llvm.mlir.global internal @g(0 : i32) : i32
llvm.mlir.alias external @h : i32 {
  %g = llvm.mlir.addressof @g : !llvm.ptr
  llvm.return %g : !llvm.ptr
}
func.func @f(%x: i32) {
  %g = llvm.mlir.addressof @g : !llvm.ptr
  %h = llvm.mlir.addressof @h : !llvm.ptr
  %a = llvm.load %g : !llvm.ptr -> i32
  llvm.store %x, %h : i32, !llvm.ptr
  %b = llvm.load %g : !llvm.ptr -> i32
  "my.print"(%a, %b) : (i32, i32) -> ()
  return
}

// -----

// case: an external llvm global may be any global
// expect: llvm.load = 2
llvm.mlir.global internal @g(0 : i32) : i32
llvm.mlir.global external @h() : i32
func.func @f(%x: i32) {
  %g = llvm.mlir.addressof @g : !llvm.ptr
  %h = llvm.mlir.addressof @h : !llvm.ptr
  %a = llvm.load %g : !llvm.ptr -> i32
  llvm.store %x, %h : i32, !llvm.ptr
  %b = llvm.load %g : !llvm.ptr -> i32
  "my.print"(%a, %b) : (i32, i32) -> ()
  return
}

// -----

// case: an affine DMA reads and writes until it is waited for
// expect: memref.load = 2
// expect: memref.store = 1
func.func @f(%x: i32, %i: index) {
  %c8 = arith.constant 8 : index
  %t = memref.alloc() : memref<8xi32>
  %u = memref.alloc() : memref<8xi32>
  %tag = memref.alloc() : memref<1xi32>
  memref.store %x, %t[%i] : memref<8xi32>
  affine.dma_start %t[0], %u[0], %tag[0], %c8 : memref<8xi32>, memref<8xi32>, memref<1xi32>
  %a = memref.load %u[%i] : memref<8xi32>
  affine.dma_wait %tag[0], %c8 : memref<1xi32>
  %b = memref.load %u[%i] : memref<8xi32>
  "my.print"(%a, %b) : (i32, i32) -> ()
  return
}

// -----

// case: a clone reads its source
// expect: memref.store = 1
func.func private @keep(memref<8xi32>)
func.func @f(%x: i32, %i: index) {
  %t = memref.alloc() : memref<8xi32>
  memref.store %x, %t[%i] : memref<8xi32>
  %u = bufferization.clone %t : memref<8xi32> to memref<8xi32>
  memref.dealloc %t : memref<8xi32>
  func.call @keep(%u) : (memref<8xi32>) -> ()
  return
}

// -----

// case: a conditional deallocation may not free
// expect: memref.store = 1
func.func @f(%m: memref<8xi32>, %x: i32, %i: index, %c: i1) {
  memref.store %x, %m[%i] : memref<8xi32>
  bufferization.dealloc (%m : memref<8xi32>) if (%c)
  return
}

// -----

// case: an unrealized cast lets a buffer escape
// expect: memref.store = 1
func.func @f(%x: i32, %i: index) {
  %t = memref.alloc() : memref<8xi32>
  %u = builtin.unrealized_conversion_cast %t : memref<8xi32> to !my.ptr
  memref.store %x, %t[%i] : memref<8xi32>
  %a = "my.peek"(%u) : (!my.ptr) -> i32
  "my.print"(%a) : (i32) -> ()
  return
}

// -----

// case: a tensor made of a buffer reads it
// expect: memref.store = 1
// since: 21
func.func @f(%x: i32, %i: index) {
  %t = memref.alloc() : memref<8xi32>
  memref.store %x, %t[%i] : memref<8xi32>
  %u = bufferization.to_tensor %t : memref<8xi32> to tensor<8xi32>
  "my.print"(%u) : (tensor<8xi32>) -> ()
  return
}
