// case: a described address of a global is that global
// expect: memref.load = 2
memref.global @g : memref<8xi32> = dense<0>
func.func @f(%x: i32, %i: index, %j: index) {
  %g = memref.get_global @g : memref<8xi32>
  %h = "my.address_of"() {name = @g} : () -> memref<8xi32>
  %a = memref.load %g[%i] : memref<8xi32>
  memref.store %x, %h[%j] : memref<8xi32>
  %b = memref.load %g[%i] : memref<8xi32>
  "my.print"(%a, %b) : (i32, i32) -> ()
  return
}

// -----

// case: a described address of another global is distinct
// expect: memref.load = 1
memref.global @g : memref<8xi32> = dense<0>
memref.global @h : memref<8xi32> = dense<0>
func.func @f(%x: i32, %i: index, %j: index) {
  %g = memref.get_global @g : memref<8xi32>
  %h = "my.address_of"() {name = @h} : () -> memref<8xi32>
  %a = memref.load %g[%i] : memref<8xi32>
  memref.store %x, %h[%j] : memref<8xi32>
  %b = memref.load %g[%i] : memref<8xi32>
  "my.print"(%a, %b) : (i32, i32) -> ()
  return
}

// -----

// case: an escaped allocation is still no argument and no global
// expect: memref.load = 1
memref.global @g : memref<8xi32> = dense<0>
func.func private @keep(memref<8xi32>)
func.func @f(%m: memref<8xi32>, %x: i32, %i: index, %j: index) {
  %g = memref.get_global @g : memref<8xi32>
  %t = memref.alloc() : memref<8xi32>
  func.call @keep(%t) : (memref<8xi32>) -> ()
  %a = memref.load %t[%i] : memref<8xi32>
  memref.store %x, %m[%j] : memref<8xi32>
  memref.store %x, %g[%j] : memref<8xi32>
  %b = memref.load %t[%i] : memref<8xi32>
  "my.print"(%a, %b) : (i32, i32) -> ()
  return
}

// -----

// case: one noalias argument is distinct from a plain one
// expect: memref.load = 1
func.func @f(%m: memref<8xi32>, %na: memref<8xi32> {llvm.noalias}, %x: i32, %i: index, %j: index) {
  %a = memref.load %m[%i] : memref<8xi32>
  memref.store %x, %na[%j] : memref<8xi32>
  %b = memref.load %m[%i] : memref<8xi32>
  "my.print"(%a, %b) : (i32, i32) -> ()
  return
}

// -----

// case: a noalias argument may be what a select gives
// expect: memref.load = 2
func.func @f(%m: memref<8xi32>, %na: memref<8xi32> {llvm.noalias}, %x: i32, %i: index, %j: index, %c: i1) {
  %s = arith.select %c, %na, %m : memref<8xi32>
  %a = memref.load %na[%i] : memref<8xi32>
  memref.store %x, %s[%j] : memref<8xi32>
  %b = memref.load %na[%i] : memref<8xi32>
  "my.print"(%a, %b) : (i32, i32) -> ()
  return
}

// -----

// case: a buffer that never escaped is not what a call returns
// expect: memref.load = 1
func.func private @get() -> memref<8xi32>
func.func @f(%x: i32, %y: i32, %i: index, %j: index) {
  %t = memref.alloc() : memref<8xi32>
  "my.fill"(%y, %t) : (i32, memref<8xi32>) -> ()
  %s = func.call @get() : () -> memref<8xi32>
  %a = memref.load %t[%i] : memref<8xi32>
  memref.store %x, %s[%j] : memref<8xi32>
  %b = memref.load %t[%i] : memref<8xi32>
  "my.print"(%a, %b) : (i32, i32) -> ()
  return
}

// -----

// case: an escaped buffer may be what a call returns
// expect: memref.load = 2
func.func private @get() -> memref<8xi32>
func.func private @keep(memref<8xi32>)
func.func @f(%x: i32, %i: index, %j: index) {
  %t = memref.alloc() : memref<8xi32>
  func.call @keep(%t) : (memref<8xi32>) -> ()
  %s = func.call @get() : () -> memref<8xi32>
  %a = memref.load %t[%i] : memref<8xi32>
  memref.store %x, %s[%j] : memref<8xi32>
  %b = memref.load %t[%i] : memref<8xi32>
  "my.print"(%a, %b) : (i32, i32) -> ()
  return
}

// -----

// case: the base buffer of strided metadata is the buffer
// expect: memref.store = 1
func.func @f(%x: i32) {
  %c0 = arith.constant 0 : index
  %t = memref.alloc() : memref<8xi32>
  memref.store %x, %t[%c0] : memref<8xi32>
  %base, %o, %s, %st = memref.extract_strided_metadata %t : memref<8xi32> -> memref<i32>, index, index, index
  %a = memref.load %base[] : memref<i32>
  "my.print"(%a) : (i32) -> ()
  return
}

// -----

// case: casts and reshapes of a private buffer hide it from a call
// expect: my.sum = 1
func.func private @unknown()
func.func @f(%x: i32, %i: index, %j: index) {
  %t = memref.alloc() : memref<8xi32>
  %v = memref.cast %t : memref<8xi32> to memref<?xi32>
  memref.store %x, %v[%j] : memref<?xi32>
  %e = memref.expand_shape %t [[0, 1]] output_shape [2, 4] : memref<8xi32> into memref<2x4xi32>
  memref.store %x, %e[%i, %j] : memref<2x4xi32>
  %r = memref.reinterpret_cast %t to offset: [0], sizes: [4], strides: [1] : memref<8xi32> to memref<4xi32>
  memref.store %x, %r[%j] : memref<4xi32>
  %a = "my.sum"(%t) : (memref<8xi32>) -> i32
  func.call @unknown() : () -> ()
  %b = "my.sum"(%t) : (memref<8xi32>) -> i32
  "my.print"(%a, %b) : (i32, i32) -> ()
  return
}

// -----

// case: a transposed view reaches the same elements
// expect: memref.load = 2
func.func @f(%mm: memref<4x4xi32>, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %t = memref.transpose %mm (i, j) -> (j, i) : memref<4x4xi32> to memref<4x4xi32, strided<[1, 4]>>
  %a = memref.load %mm[%c0, %c1] : memref<4x4xi32>
  memref.store %x, %t[%c1, %c0] : memref<4x4xi32, strided<[1, 4]>>
  %b = memref.load %mm[%c0, %c1] : memref<4x4xi32>
  "my.print"(%a, %b) : (i32, i32) -> ()
  return
}

// -----

// case: a layout map may fold elements together
// expect: memref.load = 2
func.func @f(%x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %z = "other.get"() : () -> memref<8xi32, affine_map<(d0) -> (d0 floordiv 2)>>
  %a = memref.load %z[%c0] : memref<8xi32, affine_map<(d0) -> (d0 floordiv 2)>>
  memref.store %x, %z[%c1] : memref<8xi32, affine_map<(d0) -> (d0 floordiv 2)>>
  %b = memref.load %z[%c0] : memref<8xi32, affine_map<(d0) -> (d0 floordiv 2)>>
  "my.print"(%a, %b) : (i32, i32) -> ()
  return
}

// -----

// case: a dynamic size leaves the stride static
// expect: memref.load = 1
func.func @f(%dyn: memref<?xi32>, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a = memref.load %dyn[%c0] : memref<?xi32>
  memref.store %x, %dyn[%c1] : memref<?xi32>
  %b = memref.load %dyn[%c0] : memref<?xi32>
  "my.print"(%a, %b) : (i32, i32) -> ()
  return
}

// -----

// case: a dynamic offset leaves the stride static
// expect: memref.load = 1
func.func @f(%x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %z = "other.get"() : () -> memref<8xi32, strided<[2], offset: ?>>
  %a = memref.load %z[%c0] : memref<8xi32, strided<[2], offset: ?>>
  memref.store %x, %z[%c1] : memref<8xi32, strided<[2], offset: ?>>
  %b = memref.load %z[%c0] : memref<8xi32, strided<[2], offset: ?>>
  "my.print"(%a, %b) : (i32, i32) -> ()
  return
}

// -----

// case: different rows of a tile are different elements
// expect: memref.load = 1
func.func @f(%x: i32, %i: index, %j: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %z = "other.get"() : () -> memref<4x4xi32, strided<[16, 1], offset: ?>>
  %a = memref.load %z[%c0, %i] : memref<4x4xi32, strided<[16, 1], offset: ?>>
  memref.store %x, %z[%c1, %j] : memref<4x4xi32, strided<[16, 1], offset: ?>>
  %b = memref.load %z[%c0, %i] : memref<4x4xi32, strided<[16, 1], offset: ?>>
  "my.print"(%a, %b) : (i32, i32) -> ()
  return
}

// -----

// case: constants in different positions prove nothing
// expect: memref.load = 2
func.func @f(%mm: memref<4x4xi32>, %x: i32, %i: index, %j: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a = memref.load %mm[%c0, %i] : memref<4x4xi32>
  memref.store %x, %mm[%j, %c1] : memref<4x4xi32>
  %b = memref.load %mm[%c0, %i] : memref<4x4xi32>
  "my.print"(%a, %b) : (i32, i32) -> ()
  return
}

// -----

// case: a permuting affine map is another address
// expect: affine.load = 1
func.func @f(%mm: memref<4x4xi32>, %x: i32, %i: index, %j: index) {
  affine.store %x, %mm[%i, %j] : memref<4x4xi32>
  %a = affine.load %mm[%j, %i] : memref<4x4xi32>
  "my.print"(%a) : (i32) -> ()
  return
}

// -----

// case: nontemporal does not address
// expect: memref.load = 0
func.func @f(%m: memref<8xi32>, %x: i32, %i: index) {
  memref.store %x, %m[%i] {nontemporal = true} : memref<8xi32>
  %a = memref.load %m[%i] : memref<8xi32>
  "my.print"(%a) : (i32) -> ()
  return
}

// -----

// case: alignment does not address
// expect: memref.load = 0
// since: 22
func.func @f(%m: memref<8xi32>, %x: i32, %i: index) {
  memref.store %x, %m[%i] {alignment = 16 : i64} : memref<8xi32>
  %a = memref.load %m[%i] : memref<8xi32>
  "my.print"(%a) : (i32) -> ()
  return
}

// -----

// case: an addressing attribute may cancel a difference of indices
// expect: my.load = 2
func.func @f(%m: memref<8xi32>, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a = "my.load"(%m, %c1) : (memref<8xi32>, index) -> i32
  "my.store"(%x, %m, %c0) {offset = 1} : (i32, memref<8xi32>, index) -> ()
  %b = "my.load"(%m, %c1) : (memref<8xi32>, index) -> i32
  "my.print"(%a, %b) : (i32, i32) -> ()
  return
}

// -----

// case: a value of another type is not forwarded
// expect: my.peek = 1
func.func @f(%ptr: !my.ptr, %fx: f32) {
  "my.poke"(%ptr, %fx) : (!my.ptr, f32) -> ()
  %a = "my.peek"(%ptr) : (!my.ptr) -> i32
  "my.print"(%a) : (i32) -> ()
  return
}

// -----

// case: indices into a pointer prove nothing
// expect: my.load = 2
func.func @f(%ptr: !my.ptr, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a = "my.load"(%ptr, %c0) : (!my.ptr, index) -> i32
  "my.store"(%x, %ptr, %c1) : (i32, !my.ptr, index) -> ()
  %b = "my.load"(%ptr, %c0) : (!my.ptr, index) -> i32
  "my.print"(%a, %b) : (i32, i32) -> ()
  return
}

// -----

// case: fewer indices than the rank prove nothing
// expect: memref.load = 2
func.func @f(%mm: memref<4x4xi32>, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a = memref.load %mm[%c0, %c1] : memref<4x4xi32>
  "my.store"(%x, %mm, %c1) : (i32, memref<4x4xi32>, index) -> ()
  %b = memref.load %mm[%c0, %c1] : memref<4x4xi32>
  "my.print"(%a, %b) : (i32, i32) -> ()
  return
}

// -----

// case: a write in no resource reaches a read in one
// expect: my.fetch = 2
func.func @f(%ptr: !my.ptr, %ptr2: !my.ptr, %x: i32) {
  %a = "my.fetch"(%ptr) : (!my.ptr) -> i32
  "my.poke"(%ptr2, %x) : (!my.ptr, i32) -> ()
  %b = "my.fetch"(%ptr) : (!my.ptr) -> i32
  "my.print"(%a, %b) : (i32, i32) -> ()
  return
}

// -----

// case: a write to a resource misses a private buffer
// expect: my.sum = 1
func.func @f(%x: i32) {
  %t = memref.alloc() : memref<8xi32>
  "my.fill"(%x, %t) : (i32, memref<8xi32>) -> ()
  %a = "my.sum"(%t) : (memref<8xi32>) -> i32
  "my.flush"() : () -> ()
  %b = "my.sum"(%t) : (memref<8xi32>) -> i32
  "my.print"(%a, %b) : (i32, i32) -> ()
  return
}

// -----

// case: a write to an allocation in another memory space stays
// expect: memref.store = 1
func.func @f(%x: i32, %i: index) {
  %t = memref.alloc() : memref<8xi32, 3>
  memref.store %x, %t[%i] : memref<8xi32, 3>
  return
}

// -----

// case: buffers that swap in a loop alias
// expect: memref.load = 2
// expect: memref.store = 1
func.func @f(%x: i32, %y: i32, %i: index, %j: index, %len: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %t = memref.alloc() : memref<8xi32>
  %u = memref.alloc() : memref<8xi32>
  "my.fill"(%y, %t) : (i32, memref<8xi32>) -> ()
  %r:2 = scf.for %k = %c0 to %len step %c1 iter_args(%e = %t, %o = %u) -> (memref<8xi32>, memref<8xi32>) {
    %a = memref.load %t[%i] : memref<8xi32>
    memref.store %x, %o[%j] : memref<8xi32>
    %b = memref.load %t[%i] : memref<8xi32>
    "my.print"(%a, %b) : (i32, i32) -> ()
    scf.yield %o, %e : memref<8xi32>, memref<8xi32>
  }
  return
}

// -----

// case: a view that does not dominate by text order is followed
// expect: memref.store = 1
func.func @f(%x: i32, %i: index, %j: index) {
  %t = memref.alloc() : memref<8xi32>
  cf.br ^second
^first:
  %u = memref.cast %v : memref<?xi32> to memref<8xi32>
  memref.store %x, %u[%i] : memref<8xi32>
  %a = memref.load %t[%j] : memref<8xi32>
  "my.print"(%a) : (i32) -> ()
  return
^second:
  %v = memref.cast %t : memref<8xi32> to memref<?xi32>
  cf.br ^first
}

// -----

// case: a stored buffer is forwarded and then private
// expect: memref.alloc = 0
// expect: memref.alloca = 0
func.func private @unknown()
func.func @f(%x: i32, %i: index) {
  %t = memref.alloc() : memref<8xi32>
  %box = memref.alloca() : memref<memref<8xi32>>
  memref.store %t, %box[] : memref<memref<8xi32>>
  %u = memref.load %box[] : memref<memref<8xi32>>
  memref.store %x, %u[%i] : memref<8xi32>
  func.call @unknown() : () -> ()
  %a = memref.load %t[%i] : memref<8xi32>
  "my.print"(%a) : (i32) -> ()
  return
}

// -----

// case: a forwarded index lets constants tell elements apart
// expect: memref.load = 0
func.func @f(%m: memref<8xi32>, %x: i32, %y: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %t = memref.alloca() : memref<index>
  memref.store %c1, %t[] : memref<index>
  memref.store %x, %m[%c0] : memref<8xi32>
  %k = memref.load %t[] : memref<index>
  memref.store %y, %m[%k] : memref<8xi32>
  %a = memref.load %m[%c0] : memref<8xi32>
  "my.print"(%a) : (i32) -> ()
  return
}

// -----

// case: a load of a written global through two names is forwarded
// expect: memref.load = 0
memref.global @g : memref<8xi32> = dense<0>
func.func @f(%x: i32, %i: index) {
  %g = memref.get_global @g : memref<8xi32>
  memref.store %x, %g[%i] : memref<8xi32>
  %h = memref.get_global @g : memref<8xi32>
  %a = memref.load %h[%i] : memref<8xi32>
  "my.print"(%a) : (i32) -> ()
  return
}
