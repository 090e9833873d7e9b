// case: two globals are distinct
// passes: func.func(opfx-optimize)
// expect: my.sum = 1
memref.global @a : memref<8xi32> = dense<0>
memref.global @b : memref<8xi32> = uninitialized
memref.global "private" @extern : memref<8xi32>
func.func @f(%x: i32) {
  %g = memref.get_global @a : memref<8xi32>
  %h = "my.address_of"() {name = @b} : () -> memref<8xi32>
  %a = "my.sum"(%g) : (memref<8xi32>) -> i32
  "my.fill"(%x, %h) : (i32, memref<8xi32>) -> ()
  %b = "my.sum"(%g) : (memref<8xi32>) -> i32
  "my.print"(%a) : (i32) -> ()
  "my.print"(%b) : (i32) -> ()
  return
}

// -----

// case: a declaration may be any global
// passes: func.func(opfx-optimize)
// expect: my.sum = 2
memref.global @a : memref<8xi32> = dense<0>
memref.global @b : memref<8xi32> = uninitialized
memref.global "private" @extern : memref<8xi32>
func.func @f(%x: i32) {
  %g = memref.get_global @a : memref<8xi32>
  %h = "my.address_of"() {name = @extern} : () -> memref<8xi32>
  %a = "my.sum"(%g) : (memref<8xi32>) -> i32
  "my.fill"(%x, %h) : (i32, memref<8xi32>) -> ()
  %b = "my.sum"(%g) : (memref<8xi32>) -> i32
  "my.print"(%a) : (i32) -> ()
  "my.print"(%b) : (i32) -> ()
  return
}

// -----

// case: an unresolved symbol may be any global
// passes: func.func(opfx-optimize)
// expect: my.sum = 2
memref.global @a : memref<8xi32> = dense<0>
memref.global @b : memref<8xi32> = uninitialized
memref.global "private" @extern : memref<8xi32>
func.func @f(%x: i32) {
  %g = memref.get_global @a : memref<8xi32>
  %h = "my.address_of"() {name = @missing} : () -> memref<8xi32>
  %a = "my.sum"(%g) : (memref<8xi32>) -> i32
  "my.fill"(%x, %h) : (i32, memref<8xi32>) -> ()
  %b = "my.sum"(%g) : (memref<8xi32>) -> i32
  "my.print"(%a) : (i32) -> ()
  "my.print"(%b) : (i32) -> ()
  return
}

// -----

// case: an effect on a symbol meets that global alone
// expect: my.count = 2
memref.global @a : memref<8xi32> = dense<0>
memref.global @counter : memref<8xi32> = dense<0>
func.func @f(%x: i32) {
  %g = memref.get_global @a : memref<8xi32>
  %h = memref.get_global @counter : memref<8xi32>
  %a = "my.count"() : () -> i32
  "my.fill"(%x, %g) : (i32, memref<8xi32>) -> ()
  %b = "my.count"() : () -> i32
  "my.fill"(%x, %h) : (i32, memref<8xi32>) -> ()
  %d = "my.count"() : () -> i32
  "my.print"(%a, %b, %d) : (i32, i32, i32) -> ()
  return
}

// -----

// case: a noalias argument may be a global
// expect: my.sum = 2
memref.global @a : memref<8xi32> = dense<0>
func.func @f(%m: memref<8xi32>, %x: i32, %z: memref<8xi32> {llvm.noalias}) {
  %g = memref.get_global @a : memref<8xi32>
  %a = "my.sum"(%z) : (memref<8xi32>) -> i32
  "my.fill"(%x, %m) : (i32, memref<8xi32>) -> ()
  %b = "my.sum"(%z) : (memref<8xi32>) -> i32
  "my.fill"(%x, %g) : (i32, memref<8xi32>) -> ()
  %d = "my.sum"(%z) : (memref<8xi32>) -> i32
  "my.print"(%a, %b, %d) : (i32, i32, i32) -> ()
  return
}

// -----

// case: a buffer escapes through a select
// expect: memref.load = 1
// expect: my.fill = 1
func.func @f(%m: memref<8xi32>, %x: i32, %y: i32, %c: i1) {
  %c0 = arith.constant 0 : index
  %t = memref.alloc() : memref<8xi32>
  %v = arith.select %c, %t, %m : memref<8xi32>
  memref.store %y, %t[%c0] : memref<8xi32>
  "my.fill"(%x, %v) : (i32, memref<8xi32>) -> ()
  %a = memref.load %t[%c0] : memref<8xi32>
  "my.print"(%a) : (i32) -> ()
  return
}

// -----

// case: a buffer escapes through a pure op
// expect: memref.load = 1
// expect: my.fill = 1
func.func @f(%m: memref<8xi32>, %x: i32, %y: i32) {
  %c0 = arith.constant 0 : index
  %t = memref.alloc() : memref<8xi32>
  %v = "my.pick"(%t, %m) : (memref<8xi32>, memref<8xi32>) -> memref<8xi32>
  memref.store %y, %t[%c0] : memref<8xi32>
  "my.fill"(%x, %v) : (i32, memref<8xi32>) -> ()
  %a = memref.load %t[%c0] : memref<8xi32>
  "my.print"(%a) : (i32) -> ()
  return
}

// -----

// case: a buffer escapes through the result of a read
// expect: memref.load = 1
// expect: my.fill = 1
func.func @f(%x: i32, %y: i32) {
  %c0 = arith.constant 0 : index
  %t = memref.alloc() : memref<8xi32>
  %v = "my.touch"(%t) : (memref<8xi32>) -> memref<8xi32>
  memref.store %y, %t[%c0] : memref<8xi32>
  "my.fill"(%x, %v) : (i32, memref<8xi32>) -> ()
  %a = memref.load %t[%c0] : memref<8xi32>
  "my.print"(%a) : (i32) -> ()
  return
}

// -----

// case: a buffer escapes through a yield
// expect: memref.load = 1
// expect: my.fill = 1
func.func @f(%m: memref<8xi32>, %x: i32, %y: i32, %c: i1) {
  %c0 = arith.constant 0 : index
  %t = memref.alloc() : memref<8xi32>
  %v = scf.if %c -> memref<8xi32> {
    scf.yield %t : memref<8xi32>
  } else {
    scf.yield %m : memref<8xi32>
  }
  memref.store %y, %t[%c0] : memref<8xi32>
  "my.fill"(%x, %v) : (i32, memref<8xi32>) -> ()
  %a = memref.load %t[%c0] : memref<8xi32>
  "my.print"(%a) : (i32) -> ()
  return
}

// -----

// case: a buffer escapes through a branch
// expect: memref.load = 1
// expect: my.fill = 1
func.func @f(%x: i32, %y: i32) {
  %c0 = arith.constant 0 : index
  %t = memref.alloc() : memref<8xi32>
  cf.br ^next(%t : memref<8xi32>)
^next(%v: memref<8xi32>):
  memref.store %y, %t[%c0] : memref<8xi32>
  "my.fill"(%x, %v) : (i32, memref<8xi32>) -> ()
  %a = memref.load %t[%c0] : memref<8xi32>
  "my.print"(%a) : (i32) -> ()
  return
}

// -----

// case: a buffer escapes through memory
// expect: memref.load = 2
// expect: my.fill = 1
func.func @f(%x: i32, %y: i32, %i: index, %j: index, %box: memref<2xmemref<8xi32>>) {
  %c0 = arith.constant 0 : index
  %t = memref.alloc() : memref<8xi32>
  memref.store %t, %box[%i] : memref<2xmemref<8xi32>>
  %v = memref.load %box[%j] : memref<2xmemref<8xi32>>
  memref.store %y, %t[%c0] : memref<8xi32>
  "my.fill"(%x, %v) : (i32, memref<8xi32>) -> ()
  %a = memref.load %t[%c0] : memref<8xi32>
  "my.print"(%a) : (i32) -> ()
  return
}

// -----

// case: a buffer escapes through a block argument of the op that reads it
// expect: memref.load = 1
func.func @f(%x: i32, %y: i32) {
  %c0 = arith.constant 0 : index
  %t = memref.alloc() : memref<8xi32>
  memref.store %y, %t[%c0] : memref<8xi32>
  "my.with"(%t) ({
^bb0(%v: memref<8xi32>):
    "my.fill"(%x, %v) : (i32, memref<8xi32>) -> ()
  }) : (memref<8xi32>) -> ()
  %a = memref.load %t[%c0] : memref<8xi32>
  "my.print"(%a) : (i32) -> ()
  return
}

// -----

// case: a buffer escapes through its address
// expect: memref.load = 1
func.func @f(%x: i32, %y: i32) {
  %c0 = arith.constant 0 : index
  %t = memref.alloc() : memref<8xi32>
  %address = memref.extract_aligned_pointer_as_index %t : memref<8xi32> -> index
  %integer = arith.index_cast %address : index to i64
  %pointer = llvm.inttoptr %integer : i64 to !llvm.ptr
  memref.store %y, %t[%c0] : memref<8xi32>
  llvm.store %x, %pointer : i32, !llvm.ptr
  %a = memref.load %t[%c0] : memref<8xi32>
  "my.print"(%a) : (i32) -> ()
  return
}

// -----

// case: a buffer escapes into a region that may run later
// expect: memref.load = 1
// expect: my.fill = 1
func.func @f(%x: i32, %y: i32) {
  %c0 = arith.constant 0 : index
  %t = memref.alloc() : memref<8xi32>
  "my.spawn"() ({
    "my.fill"(%x, %t) : (i32, memref<8xi32>) -> ()
  }) : () -> ()
  memref.store %y, %t[%c0] : memref<8xi32>
  "my.join"() : () -> ()
  %a = memref.load %t[%c0] : memref<8xi32>
  "my.print"(%a) : (i32) -> ()
  return
}

// -----

// case: views, sizes and linalg ops let no buffer escape
// expect: memref.load = 1
func.func private @unknown()
func.func @f(%x: i32, %i: index, %len: index) {
  %c0 = arith.constant 0 : index
  %t = memref.alloc(%len) : memref<?xi32>
  %size = memref.dim %t, %c0 : memref<?xi32>
  %v = memref.subview %t[0] [%size] [1] : memref<?xi32> to memref<?xi32, strided<[1]>>
  linalg.fill ins(%x : i32) outs(%v : memref<?xi32, strided<[1]>>)
  %a = memref.load %t[%i] : memref<?xi32>
  func.call @unknown() : () -> ()
  %b = memref.load %t[%i] : memref<?xi32>
  "my.print"(%a) : (i32) -> ()
  "my.print"(%b) : (i32) -> ()
  return
}

// -----

// case: a loop-carried buffer may be the allocation before it
// expect: memref.load = 1
func.func @f(%m: memref<8xi32>, %x: i32, %y: i32, %len: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %t = memref.alloc() : memref<8xi32>
  %r = scf.for %k = %c0 to %len step %c1 iter_args(%v = %t) -> memref<8xi32> {
    memref.store %y, %t[%c0] : memref<8xi32>
    memref.store %x, %v[%c0] : memref<8xi32>
    %a = memref.load %t[%c0] : memref<8xi32>
    "my.print"(%a) : (i32) -> ()
    scf.yield %m : memref<8xi32>
  }
  return
}

// -----

// case: an llvm.alloca is private, through its GEPs too
// expect: llvm.load = 0
func.func private @unknown()
func.func @f(%x: i32, %y: i32, %p: !llvm.ptr) {
  %one = llvm.mlir.constant(4 : i32) : i32
  %t = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  %e = llvm.getelementptr %t[1] : (!llvm.ptr) -> !llvm.ptr, i32
  llvm.store %x, %t : i32, !llvm.ptr
  %a = llvm.load %t : !llvm.ptr -> i32
  llvm.store %x, %p : i32, !llvm.ptr
  func.call @unknown() : () -> ()
  %b = llvm.load %t : !llvm.ptr -> i32
  llvm.store %y, %e : i32, !llvm.ptr
  %d = llvm.load %t : !llvm.ptr -> i32
  "my.print"(%a, %b, %d) : (i32, i32, i32) -> ()
  return
}

// -----

// case: a stored pointer escapes
// expect: llvm.store = 2
func.func private @unknown()
func.func @f(%x: i32, %p: !llvm.ptr) {
  %one = llvm.mlir.constant(4 : i32) : i32
  %t = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  llvm.store %t, %p : !llvm.ptr, !llvm.ptr
  llvm.store %x, %t : i32, !llvm.ptr
  func.call @unknown() : () -> ()
  return
}

// -----

// case: volatile accesses stay, even to a private buffer
// expect: llvm.load = 3
// expect: llvm.store = 1
// expect: llvm.intr.memcpy = 1
func.func @f(%p: !llvm.ptr) {
  %one = llvm.mlir.constant(4 : i32) : i32
  %t = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  %u = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  %a = llvm.load volatile %p : !llvm.ptr -> i32
  %b = llvm.load volatile %p : !llvm.ptr -> i32
  %unused = llvm.load volatile %p : !llvm.ptr -> i32
  llvm.store volatile %a, %t : i32, !llvm.ptr
  "llvm.intr.memcpy"(%u, %p, %b) <{isVolatile = true}> : (!llvm.ptr, !llvm.ptr, i32) -> ()
  return
}

// -----

// case: an acquiring load orders other memory
// expect: my.sum = 2
func.func @f(%p: !llvm.ptr, %z: memref<8xi32> {llvm.noalias}) {
  %a = "my.sum"(%z) : (memref<8xi32>) -> i32
  %r = llvm.load %p atomic acquire {alignment = 4 : i64} : !llvm.ptr -> i32
  %b = "my.sum"(%z) : (memref<8xi32>) -> i32
  "my.print"(%a) : (i32) -> ()
  "my.print"(%b) : (i32) -> ()
  return
}

// -----

// case: an atomic update orders other memory
// expect: my.sum = 2
func.func @f(%x: i32, %p: !llvm.ptr, %z: memref<8xi32> {llvm.noalias}) {
  %a = "my.sum"(%z) : (memref<8xi32>) -> i32
  %r = llvm.atomicrmw add %p, %x acq_rel : !llvm.ptr, i32
  %b = "my.sum"(%z) : (memref<8xi32>) -> i32
  "my.print"(%a) : (i32) -> ()
  "my.print"(%b) : (i32) -> ()
  return
}

// -----

// case: a fence orders other memory
// expect: my.sum = 2
func.func @f(%z: memref<8xi32> {llvm.noalias}) {
  %a = "my.sum"(%z) : (memref<8xi32>) -> i32
  llvm.fence seq_cst
  %b = "my.sum"(%z) : (memref<8xi32>) -> i32
  "my.print"(%a) : (i32) -> ()
  "my.print"(%b) : (i32) -> ()
  return
}

// -----

// case: inline assembly orders other memory
// expect: my.sum = 2
func.func @f(%z: memref<8xi32> {llvm.noalias}) {
  %a = "my.sum"(%z) : (memref<8xi32>) -> i32
  llvm.inline_asm "", "~{memory}" : () -> ()
  %b = "my.sum"(%z) : (memref<8xi32>) -> i32
  "my.print"(%a) : (i32) -> ()
  "my.print"(%b) : (i32) -> ()
  return
}

// -----

// case: a DMA works on until its wait
// expect: memref.dma_wait = 1
// expect: memref.store = 1
// expect: memref.load = 1
func.func @f(%x: i32, %far: memref<8xi32, 1>) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %t = memref.alloc() : memref<8xi32>
  %tag = memref.alloc() : memref<1xi32>
  memref.store %x, %t[%c0] : memref<8xi32>
  memref.dma_start %t[%c0], %far[%c0], %c8, %tag[%c0] : memref<8xi32>, memref<8xi32, 1>, memref<1xi32>
  memref.dma_wait %tag[%c0], %c8 : memref<1xi32>
  %a = memref.load %far[%c0] : memref<8xi32, 1>
  "my.print"(%a) : (i32) -> ()
  return
}

// -----

// case: an op with a token works on after it returns
// expect: gpu.memcpy = 1
// expect: memref.load = 1
// expect: memref.store = 1
func.func @f(%m: memref<8xi32>, %x: i32) {
  %c0 = arith.constant 0 : index
  %t = memref.alloc() : memref<8xi32>
  %start = gpu.wait async
  memref.store %x, %t[%c0] : memref<8xi32>
  %token = gpu.memcpy async [%start] %m, %t : memref<8xi32>, memref<8xi32>
  gpu.wait [%token]
  %a = memref.load %t[%c0] : memref<8xi32>
  "my.print"(%a) : (i32) -> ()
  return
}

// -----

// case: OpenMP constructs synchronise and use their clauses
// expect: omp.single = 1
// expect: omp.parallel = 1
// expect: memref.load = 2
func.func @f(%m: memref<8xi32>, %i: index) {
  omp.parallel {
    %a = memref.load %m[%i] : memref<8xi32>
    omp.single {
      omp.terminator
    }
    %b = memref.load %m[%i] : memref<8xi32>
    "my.print"(%a) : (i32) -> ()
    "my.print"(%b) : (i32) -> ()
    omp.terminator
  }
  return
}

// -----

// case: a free of what may be the same buffer blocks a read
// expect: my.sum = 2
func.func @f(%m: memref<8xi32>, %n: memref<8xi32>) {
  %a = "my.sum"(%m) : (memref<8xi32>) -> i32
  memref.dealloc %n : memref<8xi32>
  %b = "my.sum"(%m) : (memref<8xi32>) -> i32
  "my.print"(%a) : (i32) -> ()
  "my.print"(%b) : (i32) -> ()
  return
}
