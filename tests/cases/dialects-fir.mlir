// case: a descriptor is read once, although numbers are stored through it
// declarations: fir
// expect: fir.load = 1
func.func @f(%p: !fir.ref<!fir.box<!fir.ptr<f32>>>, %x: f32) -> !fir.box<!fir.ptr<f32>> {
  %a = "fir.load"(%p) : (!fir.ref<!fir.box<!fir.ptr<f32>>>) -> !fir.box<!fir.ptr<f32>>
  %data = "fir.box_addr"(%a) : (!fir.box<!fir.ptr<f32>>) -> !fir.ptr<f32>
  "fir.store"(%x, %data) : (f32, !fir.ptr<f32>) -> ()
  %b = "fir.load"(%p) : (!fir.ref<!fir.box<!fir.ptr<f32>>>) -> !fir.box<!fir.ptr<f32>>
  return %b : !fir.box<!fir.ptr<f32>>
}

// -----

// case: a descriptor is not carried round a loop
// declarations: fir
// expect: fir.load in fir.do_loop = 1
// expect: fir.store in fir.do_loop = 1
func.func @f(%p: !fir.ref<!fir.box<!fir.ptr<f32>>> {llvm.noalias}) {
  %one = arith.constant 1 : index
  %nine = arith.constant 9 : index
  "fir.do_loop"(%one, %nine, %one) <{operandSegmentSizes = array<i32: 1, 1, 1, 0, 0>}> ({
  ^bb0(%i: index):
    %a = "fir.load"(%p) : (!fir.ref<!fir.box<!fir.ptr<f32>>>) -> !fir.box<!fir.ptr<f32>>
    %b = "fir.rebox"(%a) : (!fir.box<!fir.ptr<f32>>) -> !fir.box<!fir.ptr<f32>>
    "fir.store"(%b, %p) : (!fir.box<!fir.ptr<f32>>, !fir.ref<!fir.box<!fir.ptr<f32>>>) -> ()
    "fir.result"() : () -> ()
  }) : (index, index, index) -> ()
  return
}

// -----

// case: a result is still loaded from its own variable
// declarations: fir
// expect: fir.load = 2
func.func @f(%p: !fir.ref<!fir.type<t{x:f32}>>) -> !fir.type<t{x:f32}> {
  %result = "fir.alloca"() <{in_type = !fir.type<t{x:f32}>}> : () -> !fir.ref<!fir.type<t{x:f32}>>
  %a = "fir.load"(%p) : (!fir.ref<!fir.type<t{x:f32}>>) -> !fir.type<t{x:f32}>
  "fir.store"(%a, %result) : (!fir.type<t{x:f32}>, !fir.ref<!fir.type<t{x:f32}>>) -> ()
  %b = "fir.load"(%result) : (!fir.ref<!fir.type<t{x:f32}>>) -> !fir.type<t{x:f32}>
  return %b : !fir.type<t{x:f32}>
}

// -----

// case: each call that returns a record keeps its fir.save_result
// declarations: fir
// expect: fir.call = 2
// expect: fir.save_result = 2
func.func @zero() -> !fir.type<u{y:f32}> {
  %r = "fir.zero_bits"() : () -> !fir.type<u{y:f32}>
  return %r : !fir.type<u{y:f32}>
}
func.func @f() {
  %unread = "fir.alloca"() <{in_type = !fir.type<u{y:f32}>}> : () -> !fir.ref<!fir.type<u{y:f32}>>
  %a = "fir.call"() <{callee = @zero}> : () -> !fir.type<u{y:f32}>
  "fir.save_result"(%a, %unread) : (!fir.type<u{y:f32}>, !fir.ref<!fir.type<u{y:f32}>>) -> ()
  %b = "fir.call"() <{callee = @zero}> : () -> !fir.type<u{y:f32}>
  "fir.save_result"(%b, %unread) : (!fir.type<u{y:f32}>, !fir.ref<!fir.type<u{y:f32}>>) -> ()
  return
}

// -----

// case: an optional argument is read only if it is present
// declarations: fir
// expect: fir.is_present in fir.do_loop = 0
// expect: fir.box_dims in fir.if = 1
// expect: fir.array_coor in fir.if = 1
// expect: fir.load in fir.if = 2
func.func @f(%scalar: !fir.ref<f32>, %array: !fir.box<!fir.array<?xf32>>) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  "fir.do_loop"(%zero, %one, %one) <{operandSegmentSizes = array<i32: 1, 1, 1, 0, 0>}> ({
  ^bb0(%i: index):
    %present = "fir.is_present"(%array) : (!fir.box<!fir.array<?xf32>>) -> i1
    "fir.if"(%present) ({
      %dims:3 = "fir.box_dims"(%array, %zero) : (!fir.box<!fir.array<?xf32>>, index) -> (index, index, index)
      %first = "fir.array_coor"(%array, %one) <{operandSegmentSizes = array<i32: 1, 0, 0, 1, 0>}> : (!fir.box<!fir.array<?xf32>>, index) -> !fir.ref<f32>
      %a = "fir.load"(%first) : (!fir.ref<f32>) -> f32
      %b = "fir.load"(%scalar) : (!fir.ref<f32>) -> f32
      "fir.call"(%dims#1, %a, %b) <{callee = @use}> : (index, f32, f32) -> ()
      "fir.result"() : () -> ()
    }, {
    }) : (i1) -> ()
    "fir.result"() : () -> ()
  }) : (index, index, index) -> ()
  return
}
func.func private @use(index, f32, f32)

// -----

// case: a variable that is never read loses its stores, and keeps its declaration
// declarations: fir
// expect: fir.store = 0
// expect: fir.declare = 1
func.func @f(%x: i32) {
  %p = "fir.alloca"() <{in_type = i32}> : () -> !fir.ref<i32>
  %v = "fir.declare"(%p) <{operandSegmentSizes = array<i32: 1, 0, 0, 0, 0>, uniq_name = "v"}> : (!fir.ref<i32>) -> !fir.ref<i32>
  "fir.store"(%x, %v) : (i32, !fir.ref<i32>) -> ()
  return
}

// -----

// case: nothing comes to rest between the two ops of a do concurrent
// declarations: fir
// expect: arith.muli in fir.do_concurrent.loop = 1
// expect: fir.convert in fir.do_concurrent.loop = 2
func.func @f(%n: index, %out: !fir.ref<i64>) {
  "fir.do_concurrent"() ({
    %index = "fir.alloca"() <{in_type = i32}> : () -> !fir.ref<i32>
    "fir.do_concurrent.loop"(%n, %n, %n) <{operandSegmentSizes = array<i32: 1, 1, 1, 0, 0>}> ({
    ^bb0(%i: index):
      %address = "fir.convert"(%index) : (!fir.ref<i32>) -> i64
      %wide = "fir.convert"(%i) : (index) -> i64
      %product = arith.muli %address, %address : i64
      %sum = arith.addi %product, %wide : i64
      "fir.store"(%sum, %out) : (i64, !fir.ref<i64>) -> ()
    }) : (index, index, index) -> ()
  }) : () -> ()
  return
}

// -----

// case: an assignment to a scalar is a store, and one to an array is not
// declarations: fir
// expect: fir.load = 1
// expect: hlfir.assign = 3
func.func @f(%x: f32, %scalar: !fir.ref<f32>, %array: !fir.ref<!fir.array<4xf32>>) -> (f32, f32) {
  "hlfir.assign"(%x, %scalar) : (f32, !fir.ref<f32>) -> ()
  %a = "fir.load"(%scalar) : (!fir.ref<f32>) -> f32
  "hlfir.assign"(%a, %array) : (f32, !fir.ref<!fir.array<4xf32>>) -> ()
  %b = "fir.load"(%scalar) : (!fir.ref<f32>) -> f32
  "hlfir.assign"(%x, %scalar) : (f32, !fir.ref<f32>) -> ()
  return %a, %b : f32, f32
}
