// What the ops of my.opfx do, and the driver of the random functions.
// It is lowered with bare pointers: a memref crosses a call as its address.

!plain = memref<4xi32>
!descriptor = !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>
!function = (!plain, !plain, !plain, memref<8xi32>, !llvm.ptr, !llvm.ptr, i32, i32, i32, index, index, index, index, index, i1, i1, i1) -> i32

llvm.func @_setjmp(!llvm.ptr) -> i32
llvm.func @_longjmp(!llvm.ptr, i32)
llvm.func @printI64(i64)
llvm.func @printNewline()

memref.global @g0 : !plain = dense<0>
memref.global @g1 : !plain = dense<0>
// Words 0 to 11 are shared by %a, %b and %w; %z, %gp and %sp have four each.
memref.global @pool : memref<24xi32> = dense<0>
// The hash of the output, the generator, and the driver's own generator.
memref.global @state : memref<3xi32> = dense<0>
memref.global @remembered : memref<index> = dense<0>
llvm.mlir.global internal @exit_point(dense<0> : tensor<64xi64>) : !llvm.array<64 x i64>

func.func @pointer(%address: index) -> !llvm.ptr {
  %number = arith.index_cast %address : index to i64
  %pointer = llvm.inttoptr %number : i64 to !llvm.ptr
  return %pointer : !llvm.ptr
}

func.func @buffer(%pointer: !llvm.ptr) -> !plain {
  %empty = llvm.mlir.zero : !descriptor
  %half = llvm.insertvalue %pointer, %empty[0] : !descriptor
  %whole = llvm.insertvalue %pointer, %half[1] : !descriptor
  %buffer = builtin.unrealized_conversion_cast %whole : !descriptor to !plain
  return %buffer : !plain
}

func.func @buffer_at(%address: index, %words: index) -> !plain {
  %c4 = arith.constant 4 : index
  %bytes = arith.muli %words, %c4 : index
  %moved = arith.addi %address, %bytes : index
  %pointer = call @pointer(%moved) : (index) -> !llvm.ptr
  %buffer = call @buffer(%pointer) : (!llvm.ptr) -> !plain
  return %buffer : !plain
}

func.func @pooled(%words: index) -> !plain {
  %pool = memref.get_global @pool : memref<24xi32>
  %address = memref.extract_aligned_pointer_as_index %pool : memref<24xi32> -> index
  %buffer = call @buffer_at(%address, %words) : (index, index) -> !plain
  return %buffer : !plain
}

func.func @mix(%hash: i32, %value: i32) -> i32 {
  %odd = arith.constant -1640531535 : i32
  %shift = arith.constant 15 : i32
  %sum = arith.addi %hash, %value : i32
  %product = arith.muli %sum, %odd : i32
  %high = arith.shrui %product, %shift : i32
  %mixed = arith.xori %product, %high : i32
  %moved = arith.addi %mixed, %shift : i32
  return %moved : i32
}

func.func @advance(%which: index, %value: i32) -> i32 {
  %state = memref.get_global @state : memref<3xi32>
  %old = memref.load %state[%which] : memref<3xi32>
  %new = call @mix(%old, %value) : (i32, i32) -> i32
  memref.store %new, %state[%which] : memref<3xi32>
  return %new : i32
}

func.func @my_print(%value: i32) {
  %output = arith.constant 0 : index
  call @advance(%output, %value) : (index, i32) -> i32
  return
}

func.func @leave() {
  %point = llvm.mlir.addressof @exit_point : !llvm.ptr
  %one = arith.constant 1 : i32
  llvm.call @_longjmp(%point, %one) : (!llvm.ptr, i32) -> ()
  return
}

func.func @my_rand() -> i32 {
  %generator = arith.constant 1 : index
  %one = arith.constant 1 : i32
  %value = call @advance(%generator, %one) : (index, i32) -> i32
  return %value : i32
}

func.func @my_reseed(%value: i32) {
  %state = memref.get_global @state : memref<3xi32>
  affine.store %value, %state[1] : memref<3xi32>
  return
}

func.func @my_draws() -> i32 {
  %state = memref.get_global @state : memref<3xi32>
  %value = affine.load %state[1] : memref<3xi32>
  return %value : i32
}

func.func @my_view(%base: memref<8xi32>, %offset: index) -> !plain {
  %address = memref.extract_aligned_pointer_as_index %base : memref<8xi32> -> index
  %view = call @buffer_at(%address, %offset) : (index, index) -> !plain
  return %view : !plain
}

func.func @my_sum(%buffer: !plain) -> i32 {
  %zero = arith.constant 0 : i32
  %sum = affine.for %i = 0 to 4 iter_args(%hash = %zero) -> i32 {
    %value = affine.load %buffer[%i] : !plain
    %next = func.call @mix(%hash, %value) : (i32, i32) -> i32
    affine.yield %next : i32
  }
  return %sum : i32
}

func.func @my_first(%buffer: !plain) -> i32 {
  %value = affine.load %buffer[0] : !plain
  return %value : i32
}

func.func @my_fill(%value: i32, %buffer: !plain) {
  affine.for %i = 0 to 4 iter_args(%previous = %value) -> i32 {
    %next = func.call @mix(%previous, %value) : (i32, i32) -> i32
    affine.store %next, %buffer[%i] : !plain
    affine.yield %next : i32
  }
  return
}

func.func @my_smear(%value: i32, %buffer: !plain) {
  %c3 = arith.constant 3 : index
  %wide = arith.index_cast %value : i32 to index
  %i = arith.andi %wide, %c3 : index
  memref.store %value, %buffer[%i] : !plain
  return
}

func.func @my_swap(%value: i32, %buffer: !plain) -> i32 {
  %old = call @my_sum(%buffer) : (!plain) -> i32
  %new = call @mix(%old, %value) : (i32, i32) -> i32
  call @my_fill(%new, %buffer) : (i32, !plain) -> ()
  return %old : i32
}

func.func @my_copy(%source: !plain, %target: !plain) {
  %sum = call @my_sum(%source) : (!plain) -> i32
  call @my_fill(%sum, %target) : (i32, !plain) -> ()
  return
}

func.func @my_fill_both(%value: i32, %one: !plain, %other: !plain) {
  call @my_fill(%value, %one) : (i32, !plain) -> ()
  call @my_fill(%value, %other) : (i32, !plain) -> ()
  return
}

func.func @my_drain(%buffer: !plain) -> i32 {
  %sum = call @my_sum(%buffer) : (!plain) -> i32
  memref.dealloc %buffer : !plain
  return %sum : i32
}

func.func @grow(%old: !plain) -> memref<8xi32> {
  %new = memref.alloc() : memref<8xi32>
  affine.for %i = 0 to 4 {
    %value = affine.load %old[%i] : !plain
    affine.store %value, %new[%i] : memref<8xi32>
  }
  memref.dealloc %old : !plain
  return %new : memref<8xi32>
}

func.func @my_peek(%base: !llvm.ptr, %offset: i32) -> i32 {
  %pointer = llvm.getelementptr %base[%offset] : (!llvm.ptr, i32) -> !llvm.ptr, i32
  %value = llvm.load %pointer : !llvm.ptr -> i32
  return %value : i32
}

func.func @poke_i32(%base: !llvm.ptr, %value: i32, %mask: i1, %offset: i32) {
  scf.if %mask {
    %pointer = llvm.getelementptr %base[%offset] : (!llvm.ptr, i32) -> !llvm.ptr, i32
    llvm.store %value, %pointer : i32, !llvm.ptr
  }
  return
}

func.func @poke_i8(%base: !llvm.ptr, %value: i8, %mask: i1, %offset: i32) {
  scf.if %mask {
    %pointer = llvm.getelementptr %base[%offset] : (!llvm.ptr, i32) -> !llvm.ptr, i32
    llvm.store %value, %pointer : i8, !llvm.ptr
  }
  return
}

func.func @my_fetch(%pointer: !llvm.ptr) -> i32 {
  %value = llvm.load %pointer : !llvm.ptr -> i32
  return %value : i32
}

func.func @my_put(%pointer: !llvm.ptr, %value: i32) {
  llvm.store %value, %pointer : i32, !llvm.ptr
  return
}

func.func @my_flush() {
  %c16 = arith.constant 16 : index
  %seven = arith.constant 7 : i32
  %global = call @pooled(%c16) : (index) -> !plain
  call @my_fill(%seven, %global) : (i32, !plain) -> ()
  return
}

func.func @my_describe(%buffer: !plain) -> index {
  %address = memref.extract_aligned_pointer_as_index %buffer : !plain -> index
  return %address : index
}

func.func @my_through(%address: index, %value: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %buffer = call @buffer_at(%address, %c0) : (index, index) -> !plain
  %old = call @my_swap(%value, %buffer) : (i32, !plain) -> i32
  return %old : i32
}

func.func @my_remember(%buffer: !plain) {
  %slot = memref.get_global @remembered : memref<index>
  %address = call @my_describe(%buffer) : (!plain) -> index
  memref.store %address, %slot[] : memref<index>
  return
}

func.func @recalled() -> !plain {
  %c0 = arith.constant 0 : index
  %slot = memref.get_global @remembered : memref<index>
  %address = memref.load %slot[] : memref<index>
  %buffer = call @buffer_at(%address, %c0) : (index, index) -> !plain
  return %buffer : !plain
}

func.func @my_recall() -> i32 {
  %buffer = call @recalled() : () -> !plain
  %sum = call @my_sum(%buffer) : (!plain) -> i32
  return %sum : i32
}

func.func @my_disturb() {
  %buffer = call @recalled() : () -> !plain
  %global = memref.get_global @g1 : !plain
  %random = call @my_rand() : () -> i32
  %one = call @my_swap(%random, %buffer) : (i32, !plain) -> i32
  %other = call @my_swap(%one, %global) : (i32, !plain) -> i32
  call @my_print(%other) : (i32) -> ()
  return
}

// The driver's next number below %limit.
func.func @draw(%limit: index) -> index {
  %driver = arith.constant 2 : index
  %one = arith.constant 1 : i32
  %value = call @advance(%driver, %one) : (index, i32) -> i32
  %wide = arith.index_castui %value : i32 to index
  %number = arith.remui %wide, %limit : index
  return %number : index
}

func.func @draw_number() -> i32 {
  %limit = arith.constant 1000 : index
  %number = call @draw(%limit) : (index) -> index
  %narrow = arith.index_cast %number : index to i32
  return %narrow : i32
}

// A window of the pool, or a global.
func.func @draw_buffer() -> !plain {
  %c2 = arith.constant 2 : index
  %c5 = arith.constant 5 : index
  %kind = call @draw(%c5) : (index) -> index
  %buffer = scf.index_switch %kind -> !plain
  case 0 {
    %global = memref.get_global @g0 : !plain
    scf.yield %global : !plain
  }
  case 1 {
    %global = memref.get_global @g1 : !plain
    scf.yield %global : !plain
  }
  default {
    %offset = func.call @draw(%c2) : (index) -> index
    %window = func.call @pooled(%offset) : (index) -> !plain
    scf.yield %window : !plain
  }
  // A returned buffer travels as its allocated pointer, which a global lacks.
  %c0 = arith.constant 0 : index
  %address = call @my_describe(%buffer) : (!plain) -> index
  %returnable = call @buffer_at(%address, %c0) : (index, index) -> !plain
  return %returnable : !plain
}

func.func @visit(%buffer: !plain, %show: i1) {
  scf.if %show {
    %sum = func.call @my_sum(%buffer) : (!plain) -> i32
    func.call @my_print(%sum) : (i32) -> ()
  } else {
    %value = func.call @draw_number() : () -> i32
    func.call @my_fill(%value, %buffer) : (i32, !plain) -> ()
  }
  return
}

// Adds all memory that outlives a call to the output, or else fills it afresh.
func.func @visit_all(%show: i1) {
  affine.for %words = 0 to 24 step 4 {
    %window = func.call @pooled(%words) : (index) -> !plain
    func.call @visit(%window, %show) : (!plain, i1) -> ()
  }
  %g0 = memref.get_global @g0 : !plain
  %g1 = memref.get_global @g1 : !plain
  call @visit(%g0, %show) : (!plain, i1) -> ()
  call @visit(%g1, %show) : (!plain, i1) -> ()
  return
}

func.func @call_once(%function: !function) {
  %true = arith.constant true
  %false = arith.constant false
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %c12 = arith.constant 12 : index
  %c16 = arith.constant 16 : index
  %c20 = arith.constant 20 : index
  %unmapped = arith.constant 0x1000000000000000 : index
  call @visit_all(%false) : (i1) -> ()
  %a = call @draw_buffer() : () -> !plain
  %b = call @draw_buffer() : () -> !plain
  %known = call @draw_buffer() : () -> !plain
  call @my_remember(%known) : (!plain) -> ()
  %z = call @pooled(%c12) : (index) -> !plain
  %start = call @pooled(%c0) : (index) -> !plain
  %w = memref.reinterpret_cast %start to offset: [0], sizes: [8], strides: [1] : !plain to memref<8xi32>
  %global = call @pooled(%c16) : (index) -> !plain
  %global_address = call @my_describe(%global) : (!plain) -> index
  %gp = call @pointer(%global_address) : (index) -> !llvm.ptr
  %shared = call @pooled(%c20) : (index) -> !plain
  %shared_address = call @my_describe(%shared) : (!plain) -> index
  %sp = call @pointer(%shared_address) : (index) -> !llvm.ptr
  %x = call @draw_number() : () -> i32
  %y = call @draw_number() : () -> i32
  %i = call @draw(%c4) : (index) -> index
  %j = call @draw(%c4) : (index) -> index
  %bit = call @draw(%c2) : (index) -> index
  %n = call @draw(%c4) : (index) -> index
  %d = arith.index_cast %n : index to i32
  %nonzero = arith.cmpi ne, %n, %c0 : index
  %far = arith.select %nonzero, %j, %unmapped : index
  %first = call @draw(%c2) : (index) -> index
  %second = call @draw(%c2) : (index) -> index
  %p = arith.index_cast %first : index to i1
  %q = arith.index_cast %second : index to i1
  %result = func.call_indirect %function(%a, %b, %z, %w, %gp, %sp, %x, %y, %d, %i, %j, %bit, %n, %far, %p, %q, %nonzero) : !function
  call @my_print(%result) : (i32) -> ()
  call @visit_all(%true) : (i1) -> ()
  return
}

// A call that my.require cuts short leaves only what it printed.
func.func @call_guarded(%function: !function) {
  %point = llvm.mlir.addressof @exit_point : !llvm.ptr
  %zero = arith.constant 0 : i32
  %jumped = llvm.call @_setjmp(%point) : (!llvm.ptr) -> i32
  %first = arith.cmpi eq, %jumped, %zero : i32
  scf.if %first {
    func.call @call_once(%function) : (!function) -> ()
  }
  return
}

// Prints one hash of all that 64 calls with different arguments did.
func.func @drive(%function: !function) {
  %state = memref.get_global @state : memref<3xi32>
  %zero = arith.constant 0 : i32
  linalg.fill ins(%zero : i32) outs(%state : memref<3xi32>)
  affine.for %call = 0 to 64 {
    func.call @call_guarded(%function) : (!function) -> ()
  }
  %hash = affine.load %state[0] : memref<3xi32>
  %wide = arith.extui %hash : i32 to i64
  llvm.call @printI64(%wide) : (i64) -> ()
  llvm.call @printNewline() : () -> ()
  return
}
