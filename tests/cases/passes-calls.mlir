// case: a store crosses a call that writes another argument, and not one that reads its own
// expect: memref.store = 4
func.func private @move(%from: memref<i32>, %to: memref<i32>) {
  %v = memref.load %from[] : memref<i32>
  memref.store %v, %to[] : memref<i32>
  return
}
func.func @f(%a: memref<i32> {llvm.noalias}, %b: memref<i32> {llvm.noalias}, %x: i32, %y: i32) {
  memref.store %x, %a[] : memref<i32>
  memref.store %x, %b[] : memref<i32>
  call @move(%a, %b) : (memref<i32>, memref<i32>) -> ()
  memref.store %y, %a[] : memref<i32>
  memref.store %y, %b[] : memref<i32>
  return
}

// -----

// case: a call writes the global that its callee names, and no other
// expect: memref.load = 1
memref.global "private" @g : memref<i32> = dense<0>
memref.global "private" @h : memref<i32> = dense<0>
func.func private @set(%x: i32) {
  %g = memref.get_global @g : memref<i32>
  memref.store %x, %g[] : memref<i32>
  return
}
func.func @f(%x: i32, %y: i32) -> (i32, i32) {
  %g = memref.get_global @g : memref<i32>
  %h = memref.get_global @h : memref<i32>
  memref.store %x, %g[] : memref<i32>
  memref.store %x, %h[] : memref<i32>
  call @set(%y) : (i32) -> ()
  %v = memref.load %g[] : memref<i32>
  %w = memref.load %h[] : memref<i32>
  return %v, %w : i32, i32
}

// -----

// case: a recursion that swaps its arguments writes both
// expect: memref.load = 1
func.func private @swap(%a: memref<i32>, %b: memref<i32>, %x: i32) {
  %more = "my.rand"() : () -> i1
  scf.if %more {
    func.call @swap(%b, %a, %x) : (memref<i32>, memref<i32>, i32) -> ()
  } else {
    memref.store %x, %a[] : memref<i32>
  }
  return
}
func.func @f(%x: i32, %y: i32) -> i32 {
  %a = memref.alloca() : memref<i32>
  %b = memref.alloca() : memref<i32>
  memref.store %x, %b[] : memref<i32>
  call @swap(%a, %b, %y) : (memref<i32>, memref<i32>, i32) -> ()
  %v = memref.load %b[] : memref<i32>
  return %v : i32
}

// -----

// case: a recursion with no effects may never end
// expect: func.call = 2
func.func private @again(%c: i1) {
  scf.if %c {
    func.call @again(%c) : (i1) -> ()
  }
  return
}
func.func @f(%c: i1) {
  call @again(%c) : (i1) -> ()
  return
}

// -----

// case: a result may be either of two arguments
// expect: memref.load = 1
func.func private @either(%a: memref<i32>, %b: memref<i32>, %c: i1) -> memref<i32> {
  cf.cond_br %c, ^first, ^second
^first:
  return %a : memref<i32>
^second:
  return %b : memref<i32>
}
func.func @f(%x: i32, %y: i32, %c: i1) -> i32 {
  %a = memref.alloca() : memref<i32>
  %b = memref.alloca() : memref<i32>
  %r = call @either(%a, %b, %c) : (memref<i32>, memref<i32>, i1) -> memref<i32>
  memref.store %x, %b[] : memref<i32>
  memref.store %y, %r[] : memref<i32>
  %v = memref.load %b[] : memref<i32>
  return %v : i32
}

// -----

// case: two calls that return new buffers are apart, and do not merge
// expect: func.call = 2
// expect: memref.load = 0
func.func private @make() -> memref<i32> {
  %m = memref.alloc() : memref<i32>
  return %m : memref<i32>
}
func.func @f(%x: i32, %y: i32) -> (i32, memref<i32>, memref<i32>) {
  %a = call @make() : () -> memref<i32>
  %b = call @make() : () -> memref<i32>
  memref.store %x, %a[] : memref<i32>
  memref.store %y, %b[] : memref<i32>
  %v = memref.load %a[] : memref<i32>
  return %v, %a, %b : i32, memref<i32>, memref<i32>
}

// -----

// case: a callee may write outside the window that it is given
// expect: memref.load = 1
func.func private @widen(%a: memref<4xi32, strided<[1]>>, %y: i32) {
  %all = memref.reinterpret_cast %a to offset: [0], sizes: [16], strides: [1] : memref<4xi32, strided<[1]>> to memref<16xi32>
  affine.store %y, %all[8] : memref<16xi32>
  return
}
func.func @f(%m: memref<16xi32>, %x: i32, %y: i32) -> i32 {
  %c8 = arith.constant 8 : index
  %a = memref.subview %m[0] [4] [1] : memref<16xi32> to memref<4xi32, strided<[1]>>
  memref.store %x, %m[%c8] : memref<16xi32>
  call @widen(%a, %y) : (memref<4xi32, strided<[1]>>, i32) -> ()
  %v = memref.load %m[%c8] : memref<16xi32>
  return %v : i32
}

// -----

// case: a barrier in a callee orders shared memory that the callee is not given
// expect: memref.load = 1
func.func private @meet() {
  "my.barrier"() : () -> ()
  return
}
func.func @f(%x: i32) -> i32 {
  %m = memref.alloc() : memref<i32, 3>
  memref.store %x, %m[] : memref<i32, 3>
  call @meet() : () -> ()
  %v = memref.load %m[] : memref<i32, 3>
  return %v : i32
}

// -----

// case: a call of a convergent body merges only within its block
// expect: func.call = 2
func.func private @exchange(%x: i32) -> i32 {
  %r = "my.shuffle"(%x) : (i32) -> i32
  return %r : i32
}
func.func @f(%x: i32, %c: i1) {
  %a = call @exchange(%x) : (i32) -> i32
  %b = call @exchange(%x) : (i32) -> i32
  scf.if %c {
    %d = func.call @exchange(%x) : (i32) -> i32
    "my.print"(%a, %b, %d) : (i32, i32, i32) -> ()
  }
  return
}

// -----

// case: the linker may replace a body that is available externally, weak or linked once
// expect: llvm.call = 3
llvm.func available_externally @a() {
  llvm.return
}
llvm.func weak_odr @b() {
  llvm.return
}
llvm.func linkonce_odr @c() {
  llvm.return
}
llvm.func internal @d() {
  llvm.return
}
llvm.func @f() {
  llvm.call @a() : () -> ()
  llvm.call @b() : () -> ()
  llvm.call @c() : () -> ()
  llvm.call @d() : () -> ()
  llvm.return
}

// -----

// case: a pointer comes back from a callee that copies it as bytes
// expect: llvm.load = 2
llvm.func @launder(%p: !llvm.ptr) -> !llvm.ptr {
  %one = llvm.mlir.constant(1 : i32) : i32
  %size = llvm.mlir.constant(8 : i32) : i32
  %from = llvm.alloca %one x !llvm.ptr : (i32) -> !llvm.ptr
  %to = llvm.alloca %one x !llvm.ptr : (i32) -> !llvm.ptr
  llvm.store %p, %from : !llvm.ptr, !llvm.ptr
  "llvm.intr.memcpy"(%to, %from, %size) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i32) -> ()
  %q = llvm.load %to : !llvm.ptr -> !llvm.ptr
  llvm.return %q : !llvm.ptr
}
llvm.func @f(%x: i32, %y: i32) -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %a = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  %r = llvm.call @launder(%a) : (!llvm.ptr) -> !llvm.ptr
  llvm.store %x, %a : i32, !llvm.ptr
  llvm.store %y, %r : i32, !llvm.ptr
  %v = llvm.load %a : !llvm.ptr -> i32
  llvm.return %v : i32
}

// -----

// case: a call reads what it passes by value among the variadic arguments of a const function
// since: 22
// expect: llvm.store = 2
llvm.func @pick(i32, ...) -> i32 attributes {memory_effects = #llvm.memory_effects<other = none, argMem = none, inaccessibleMem = none, errnoMem = none, targetMem0 = none, targetMem1 = none>, no_unwind, will_return}
llvm.func @f(%p: !llvm.ptr, %x: i32, %y: i32) -> i32 {
  llvm.store %x, %p : i32, !llvm.ptr
  %r = llvm.call @pick(%x, %p) vararg(!llvm.func<i32 (i32, ...)>) : (i32, !llvm.ptr {llvm.byval = !llvm.array<8 x i32>}) -> i32
  llvm.store %y, %p : i32, !llvm.ptr
  llvm.return %r : i32
}

// -----

// case: setjmp returns again, and then sees the later store
// expect: llvm.load = 1
// expect: llvm.store = 2
llvm.func @setjmp(!llvm.ptr) -> i1 attributes {passthrough = ["returns_twice"]}
llvm.func @jump()
llvm.func @f(%state: !llvm.ptr, %x: i32, %y: i32) -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %a = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  llvm.store %x, %a : i32, !llvm.ptr
  %is_back = llvm.call @setjmp(%state) : (!llvm.ptr) -> i1
  llvm.cond_br %is_back, ^back, ^first
^first:
  llvm.store %y, %a : i32, !llvm.ptr
  llvm.call @jump() : () -> ()
  llvm.unreachable
^back:
  %v = llvm.load %a : !llvm.ptr -> i32
  llvm.return %v : i32
}

// -----

// case: __builtin_setjmp returns again, though no attribute says so
// since: 20
// expect: llvm.load = 1
// expect: llvm.store = 2
llvm.func @jump()
llvm.func @f(%state: !llvm.ptr, %x: i32, %y: i32) -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %a = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  llvm.store %x, %a : i32, !llvm.ptr
  %code = llvm.call_intrinsic "llvm.eh.sjlj.setjmp"(%state) : (!llvm.ptr) -> i32
  %is_back = llvm.icmp "eq" %code, %one : i32
  llvm.cond_br %is_back, ^back, ^first
^first:
  llvm.store %y, %a : i32, !llvm.ptr
  llvm.call @jump() : () -> ()
  llvm.unreachable
^back:
  %v = llvm.load %a : !llvm.ptr -> i32
  llvm.return %v : i32
}

// -----

// case: a store before an invoke reaches the handler
// expect: llvm.store = 2
llvm.func @personality(...) -> i32
llvm.func @may_throw()
llvm.func @f(%p: !llvm.ptr {llvm.noalias}, %x: i32, %y: i32) attributes {personality = @personality} {
  llvm.store %x, %p : i32, !llvm.ptr
  llvm.invoke @may_throw() to ^next unwind ^handler : () -> ()
^next:
  llvm.store %y, %p : i32, !llvm.ptr
  llvm.return
^handler:
  %e = llvm.landingpad cleanup : !llvm.struct<(ptr, i32)>
  llvm.resume %e : !llvm.struct<(ptr, i32)>
}

// -----

// case: a convergent declaration may be a barrier, even for a noalias argument
// since: 20
// expect: llvm.load = 1
llvm.func @meet() attributes {convergent}
llvm.func @other()
llvm.func @f(%p: !llvm.ptr {llvm.noalias}, %x: i32) -> i32 {
  llvm.store %x, %p : i32, !llvm.ptr
  llvm.call @meet() : () -> ()
  %v = llvm.load %p : !llvm.ptr -> i32
  llvm.call @other() : () -> ()
  %w = llvm.load %p : !llvm.ptr -> i32
  %sum = llvm.add %v, %w : i32
  llvm.return %sum : i32
}

// -----

// case: a call that touches no memory is not merged into another thread
// expect: llvm.call = 2
// since: 22
llvm.func @errno() -> !llvm.ptr attributes {memory_effects = #llvm.memory_effects<other = none, argMem = none, inaccessibleMem = none, errnoMem = none, targetMem0 = none, targetMem1 = none>, no_unwind, will_return}
llvm.func @f(%x: i32) {
  %p = llvm.call @errno() : () -> !llvm.ptr
  llvm.store %x, %p : i32, !llvm.ptr
  omp.parallel {
    %q = llvm.call @errno() : () -> !llvm.ptr
    llvm.store %x, %q : i32, !llvm.ptr
    omp.terminator
  }
  llvm.return
}

// -----

// case: a call that gives the address of a global is not merged into another thread
// expect: llvm.call = 2
llvm.mlir.global internal thread_local @mine(0 : i32) : i32
llvm.func @address() -> !llvm.ptr {
  %p = llvm.mlir.addressof @mine : !llvm.ptr
  llvm.return %p : !llvm.ptr
}
llvm.func @f(%x: i32) {
  %p = llvm.call @address() : () -> !llvm.ptr
  llvm.store %x, %p : i32, !llvm.ptr
  omp.parallel {
    %q = llvm.call @address() : () -> !llvm.ptr
    llvm.store %x, %q : i32, !llvm.ptr
    omp.terminator
  }
  llvm.return
}
