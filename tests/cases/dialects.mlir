// case: a pure op and a read leave a loop of the dialect's own
// declarations: fir
// passes: opfx-licm
// expect: arith.mulf in fir.do_loop = 0
// expect: fir.load in fir.do_loop = 1
"builtin.module"() ({
  "func.func"() <{arg_attrs = [{}, {llvm.noalias}, {}], function_type = (!fir.ref<f64>, !fir.ref<f64>, f64) -> (), sym_name = "f"}> ({
  ^bb0(%arg0: !fir.ref<f64>, %arg1: !fir.ref<f64>, %arg2: f64):
    %0 = "arith.constant"() <{value = 1 : index}> : () -> index
    %1 = "arith.constant"() <{value = 9 : index}> : () -> index
    "fir.do_loop"(%0, %1, %0) <{operandSegmentSizes = array<i32: 1, 1, 1, 0, 0>}> ({
    ^bb0(%arg3: index):
      %2 = "arith.mulf"(%arg2, %arg2) <{fastmath = #arith.fastmath<none>}> : (f64, f64) -> f64
      %3 = "fir.load"(%arg0) : (!fir.ref<f64>) -> f64
      %4 = "fir.load"(%arg1) : (!fir.ref<f64>) -> f64
      %5 = "arith.addf"(%2, %3) <{fastmath = #arith.fastmath<none>}> : (f64, f64) -> f64
      %6 = "arith.addf"(%5, %4) <{fastmath = #arith.fastmath<none>}> : (f64, f64) -> f64
      "fir.store"(%6, %arg1) : (f64, !fir.ref<f64>) -> ()
      "fir.result"() : () -> ()
    }) : (index, index, index) -> ()
    "func.return"() : () -> ()
  }) : () -> ()
}) : () -> ()

// -----

// case: volatility is in the type
// declarations: fir
// expect: fir.load = 2
// expect: fir.store = 3
"builtin.module"() ({
  "func.func"() <{arg_attrs = [{fir.bindc_name = "flag"}, {fir.bindc_name = "n"}], function_type = (!fir.ref<i32>, !fir.ref<i32>) -> (), sym_name = "_QPspin"}> ({
  ^bb0(%arg0: !fir.ref<i32>, %arg1: !fir.ref<i32>):
    %0 = "arith.constant"() <{value = 2 : i32}> : () -> i32
    %1 = "arith.constant"() <{value = 1 : i32}> : () -> i32
    %2 = "fir.dummy_scope"() : () -> !fir.dscope
    %3 = "fir.volatile_cast"(%arg0) : (!fir.ref<i32>) -> !fir.ref<i32, volatile>
    %4 = "fir.declare"(%3, %2) <{dummy_arg_no = 1 : ui32, fortran_attrs = #fir.var_attrs<volatile>, operandSegmentSizes = array<i32: 1, 0, 0, 1, 0>, storage_offset = 0 : ui64, uniq_name = "_QFspinEflag"}> : (!fir.ref<i32, volatile>, !fir.dscope) -> !fir.ref<i32, volatile>
    %5 = "fir.declare"(%arg1, %2) <{dummy_arg_no = 2 : ui32, operandSegmentSizes = array<i32: 1, 0, 0, 1, 0>, storage_offset = 0 : ui64, uniq_name = "_QFspinEn"}> : (!fir.ref<i32>, !fir.dscope) -> !fir.ref<i32>
    "fir.store"(%1, %4) : (i32, !fir.ref<i32, volatile>) -> ()
    "fir.store"(%0, %4) : (i32, !fir.ref<i32, volatile>) -> ()
    %6 = "fir.load"(%4) : (!fir.ref<i32, volatile>) -> i32
    %7 = "fir.load"(%4) : (!fir.ref<i32, volatile>) -> i32
    %8 = "arith.addi"(%6, %7) <{overflowFlags = #arith.overflow<none>}> : (i32, i32) -> i32
    "fir.store"(%8, %5) : (i32, !fir.ref<i32>) -> ()
    "func.return"() : () -> ()
  }) : () -> ()
}) : () -> ()

// -----

// case: two module variables are two buffers
// declarations: fir
// expect: fir.load = 1
"builtin.module"() ({
  "fir.global"() <{sym_name = "_QMmEg1", symref = @_QMmEg1, type = i32}> ({
    %16 = "arith.constant"() <{value = 1 : i32}> : () -> i32
    "fir.has_value"(%16) : (i32) -> ()
  }) : () -> ()
  "fir.global"() <{sym_name = "_QMmEg2", symref = @_QMmEg2, type = i32}> ({
    %15 = "arith.constant"() <{value = 2 : i32}> : () -> i32
    "fir.has_value"(%15) : (i32) -> ()
  }) : () -> ()
  "func.func"() <{function_type = () -> i32, sym_name = "_QMmPf"}> ({
    %0 = "arith.constant"() <{value = 5 : i32}> : () -> i32
    %1 = "fir.dummy_scope"() : () -> !fir.dscope
    %2 = "fir.address_of"() <{symbol = @_QMmEg1}> : () -> !fir.ref<i32>
    %3 = "fir.declare"(%2) <{operandSegmentSizes = array<i32: 1, 0, 0, 0, 0>, storage_offset = 0 : ui64, uniq_name = "_QMmEg1"}> : (!fir.ref<i32>) -> !fir.ref<i32>
    %4 = "fir.address_of"() <{symbol = @_QMmEg2}> : () -> !fir.ref<i32>
    %5 = "fir.declare"(%4) <{operandSegmentSizes = array<i32: 1, 0, 0, 0, 0>, storage_offset = 0 : ui64, uniq_name = "_QMmEg2"}> : (!fir.ref<i32>) -> !fir.ref<i32>
    %6 = "fir.alloca"() <{bindc_name = "a", in_type = i32, operandSegmentSizes = array<i32: 0, 0>, uniq_name = "_QMmFfEa"}> : () -> !fir.ref<i32>
    %7 = "fir.declare"(%6) <{operandSegmentSizes = array<i32: 1, 0, 0, 0, 0>, storage_offset = 0 : ui64, uniq_name = "_QMmFfEa"}> : (!fir.ref<i32>) -> !fir.ref<i32>
    %8 = "fir.alloca"() <{bindc_name = "f", in_type = i32, operandSegmentSizes = array<i32: 0, 0>, uniq_name = "_QMmFfEf"}> : () -> !fir.ref<i32>
    %9 = "fir.declare"(%8) <{operandSegmentSizes = array<i32: 1, 0, 0, 0, 0>, storage_offset = 0 : ui64, uniq_name = "_QMmFfEf"}> : (!fir.ref<i32>) -> !fir.ref<i32>
    %10 = "fir.load"(%3) : (!fir.ref<i32>) -> i32
    "fir.store"(%10, %7) : (i32, !fir.ref<i32>) -> ()
    "fir.store"(%0, %5) : (i32, !fir.ref<i32>) -> ()
    %11 = "fir.load"(%7) : (!fir.ref<i32>) -> i32
    %12 = "fir.load"(%3) : (!fir.ref<i32>) -> i32
    %13 = "arith.addi"(%11, %12) <{overflowFlags = #arith.overflow<none>}> : (i32, i32) -> i32
    "fir.store"(%13, %9) : (i32, !fir.ref<i32>) -> ()
    %14 = "fir.load"(%9) : (!fir.ref<i32>) -> i32
    "func.return"(%14) : (i32) -> ()
  }) : () -> ()
}) : () -> ()

// -----

// case: dummy arguments with the target attribute may overlap
// declarations: fir
// expect: fir.load = 1
"builtin.module"() ({
  "func.func"() <{arg_attrs = [{fir.bindc_name = "a", fir.target}, {fir.bindc_name = "b", fir.target}, {fir.bindc_name = "r"}], function_type = (!fir.ref<i32>, !fir.ref<i32>, !fir.ref<i32>) -> (), sym_name = "_QPf"}> ({
  ^bb0(%arg0: !fir.ref<i32>, %arg1: !fir.ref<i32>, %arg2: !fir.ref<i32>):
    %0 = "arith.constant"() <{value = 2 : i32}> : () -> i32
    %1 = "arith.constant"() <{value = 1 : i32}> : () -> i32
    %2 = "fir.dummy_scope"() : () -> !fir.dscope
    %3 = "fir.declare"(%arg0, %2) <{dummy_arg_no = 1 : ui32, fortran_attrs = #fir.var_attrs<target>, operandSegmentSizes = array<i32: 1, 0, 0, 1, 0>, storage_offset = 0 : ui64, uniq_name = "_QFfEa"}> : (!fir.ref<i32>, !fir.dscope) -> !fir.ref<i32>
    %4 = "fir.declare"(%arg1, %2) <{dummy_arg_no = 2 : ui32, fortran_attrs = #fir.var_attrs<target>, operandSegmentSizes = array<i32: 1, 0, 0, 1, 0>, storage_offset = 0 : ui64, uniq_name = "_QFfEb"}> : (!fir.ref<i32>, !fir.dscope) -> !fir.ref<i32>
    %5 = "fir.declare"(%arg2, %2) <{dummy_arg_no = 3 : ui32, operandSegmentSizes = array<i32: 1, 0, 0, 1, 0>, storage_offset = 0 : ui64, uniq_name = "_QFfEr"}> : (!fir.ref<i32>, !fir.dscope) -> !fir.ref<i32>
    "fir.store"(%1, %3) : (i32, !fir.ref<i32>) -> ()
    "fir.store"(%0, %4) : (i32, !fir.ref<i32>) -> ()
    %6 = "fir.load"(%3) : (!fir.ref<i32>) -> i32
    "fir.store"(%6, %5) : (i32, !fir.ref<i32>) -> ()
    "func.return"() : () -> ()
  }) : () -> ()
}) : () -> ()

// -----

// case: a function of the dialect's own has noalias arguments
// declarations: triton
// expect: tt.load = 1
"tt.func"() <{arg_attrs = [{llvm.noalias}, {llvm.noalias}], function_type = (!tt.ptr<f32>, !tt.ptr<f32>) -> (), sym_name = "k", sym_visibility = "public"}> ({
^bb0(%p: !tt.ptr<f32>, %q: !tt.ptr<f32>):
  %a = "tt.load"(%p) <{isVolatile = false, operandSegmentSizes = array<i32: 1, 0, 0>}> : (!tt.ptr<f32>) -> f32
  "tt.store"(%q, %a) : (!tt.ptr<f32>, f32) -> ()
  %b = "tt.load"(%p) <{isVolatile = false, operandSegmentSizes = array<i32: 1, 0, 0>}> : (!tt.ptr<f32>) -> f32
  %s = arith.addf %a, %b : f32
  "tt.store"(%q, %s) : (!tt.ptr<f32>, f32) -> ()
  "tt.return"() : () -> ()
}) : () -> ()

// -----

// case: two lanes may hold one address, so this is not forwarded
// declarations: triton
// expect: tt.load = 1
"tt.func"() <{function_type = (tensor<8x!tt.ptr<f32>>, tensor<8x!tt.ptr<f32>>, tensor<8xf32>, tensor<8xi1>) -> (), sym_name = "k", sym_visibility = "public"}> ({
^bb0(%p: tensor<8x!tt.ptr<f32>>, %q: tensor<8x!tt.ptr<f32>>, %x: tensor<8xf32>, %m: tensor<8xi1>):
  "tt.store"(%p, %x, %m) : (tensor<8x!tt.ptr<f32>>, tensor<8xf32>, tensor<8xi1>) -> ()
  %v = "tt.load"(%p, %m) <{isVolatile = false, operandSegmentSizes = array<i32: 1, 1, 0>}> : (tensor<8x!tt.ptr<f32>>, tensor<8xi1>) -> tensor<8xf32>
  "tt.store"(%q, %v, %m) : (tensor<8x!tt.ptr<f32>>, tensor<8xf32>, tensor<8xi1>) -> ()
  "tt.return"() : () -> ()
}) : () -> ()
