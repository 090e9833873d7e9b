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

// -----

// case: the accumulator leaves that loop
// declarations: fir
// expect: fir.load in fir.do_loop = 0
// expect: fir.store in fir.do_loop = 0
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

// case: fields and constant elements differ
// declarations: fir
// expect: fir.load = 0
"builtin.module"() ({
  "func.func"() <{arg_attrs = [{fir.bindc_name = "s"}, {fir.bindc_name = "arr"}, {fir.bindc_name = "r"}], function_type = (!fir.ref<!fir.type<_QFfTt{a:i32,b:i32}>>, !fir.ref<!fir.array<2xi32>>, !fir.ref<i32>) -> (), sym_name = "_QPf"}> ({
  ^bb0(%arg0: !fir.ref<!fir.type<_QFfTt{a:i32,b:i32}>>, %arg1: !fir.ref<!fir.array<2xi32>>, %arg2: !fir.ref<i32>):
    %281 = "arith.constant"() <{value = 4 : i32}> : () -> i32
    %282 = "arith.constant"() <{value = 3 : i32}> : () -> i32
    %283 = "arith.constant"() <{value = 2 : i32}> : () -> i32
    %284 = "arith.constant"() <{value = 1 : i32}> : () -> i32
    %285 = "arith.constant"() <{value = 0 : index}> : () -> index
    %286 = "arith.constant"() <{value = 2 : index}> : () -> index
    %287 = "arith.constant"() <{value = 1 : index}> : () -> index
    %288 = "fir.dummy_scope"() : () -> !fir.dscope
    %289 = "fir.address_of"() <{symbol = @_QFfE.n.a}> : () -> !fir.ref<!fir.char<1>>
    %290 = "fir.declare"(%289, %287) <{fortran_attrs = #fir.var_attrs<target>, operandSegmentSizes = array<i32: 1, 0, 1, 0, 0>, storage_offset = 0 : ui64, uniq_name = "_QFfE.n.a"}> : (!fir.ref<!fir.char<1>>, index) -> !fir.ref<!fir.char<1>>
    %291 = "fir.address_of"() <{symbol = @_QFfE.n.b}> : () -> !fir.ref<!fir.char<1>>
    %292 = "fir.declare"(%291, %287) <{fortran_attrs = #fir.var_attrs<target>, operandSegmentSizes = array<i32: 1, 0, 1, 0, 0>, storage_offset = 0 : ui64, uniq_name = "_QFfE.n.b"}> : (!fir.ref<!fir.char<1>>, index) -> !fir.ref<!fir.char<1>>
    %293 = "fir.address_of"() <{symbol = @_QFfE.n.t}> : () -> !fir.ref<!fir.char<1>>
    %294 = "fir.declare"(%293, %287) <{fortran_attrs = #fir.var_attrs<target>, operandSegmentSizes = array<i32: 1, 0, 1, 0, 0>, storage_offset = 0 : ui64, uniq_name = "_QFfE.n.t"}> : (!fir.ref<!fir.char<1>>, index) -> !fir.ref<!fir.char<1>>
    %295 = "fir.shape"(%286) : (index) -> !fir.shape<1>
    %296 = "fir.declare"(%arg1, %295, %288) <{dummy_arg_no = 2 : ui32, operandSegmentSizes = array<i32: 1, 1, 0, 1, 0>, storage_offset = 0 : ui64, uniq_name = "_QFfEarr"}> : (!fir.ref<!fir.array<2xi32>>, !fir.shape<1>, !fir.dscope) -> !fir.ref<!fir.array<2xi32>>
    %297 = "fir.declare"(%arg2, %288) <{dummy_arg_no = 3 : ui32, operandSegmentSizes = array<i32: 1, 0, 0, 1, 0>, storage_offset = 0 : ui64, uniq_name = "_QFfEr"}> : (!fir.ref<i32>, !fir.dscope) -> !fir.ref<i32>
    %298 = "fir.declare"(%arg0, %288) <{dummy_arg_no = 1 : ui32, operandSegmentSizes = array<i32: 1, 0, 0, 1, 0>, storage_offset = 0 : ui64, uniq_name = "_QFfEs"}> : (!fir.ref<!fir.type<_QFfTt{a:i32,b:i32}>>, !fir.dscope) -> !fir.ref<!fir.type<_QFfTt{a:i32,b:i32}>>
    %299 = "fir.address_of"() <{symbol = @_QFfE.c.t}> : () -> !fir.ref<!fir.array<2x!fir.type<_QM__fortran_type_infoTcomponent{name:!fir.box<!fir.ptr<!fir.char<1,?>>>,genre:i8,category:i8,kind:i8,rank:i8,__padding0:!fir.array<4xi8>,offset:i64,characterlen:!fir.type<_QM__fortran_type_infoTvalue{genre:i8,__padding0:!fir.array<7xi8>,value:i64}>,derived:!fir.box<!fir.ptr<!fir.type<_QM__fortran_type_infoTderivedtype{binding:!fir.box<!fir.ptr<!fir.array<?x!fir.type<_QM__fortran_type_infoTbinding{proc:!fir.type<_QM__fortran_builtinsT__builtin_c_funptr{__address:i64}>,name:!fir.box<!fir.ptr<!fir.char<1,?>>>}>>>>,name:!fir.box<!fir.ptr<!fir.char<1,?>>>,sizeinbytes:i64,uninstantiated:!fir.box<!fir.ptr<!fir.type<_QM__fortran_type_infoTderivedtype>>>,kindparameter:!fir.box<!fir.ptr<!fir.array<?xi64>>>,lenparameterkind:!fir.box<!fir.ptr<!fir.array<?xi8>>>,component:!fir.box<!fir.ptr<!fir.array<?x!fir.type<_QM__fortran_type_infoTcomponent>>>>,procptr:!fir.box<!fir.ptr<!fir.array<?x!fir.type<_QM__fortran_type_infoTprocptrcomponent{name:!fir.box<!fir.ptr<!fir.char<1,?>>>,offset:i64,initialization:!fir.type<_QM__fortran_builtinsT__builtin_c_funptr{__address:i64}>}>>>>,special:!fir.box<!fir.ptr<!fir.array<?x!fir.type<_QM__fortran_type_infoTspecialbinding{which:i8,isargdescriptorset:i8,istypebound:i8,specialcaseflag:i8,__padding0:!fir.array<4xi8>,proc:!fir.type<_QM__fortran_builtinsT__builtin_c_funptr{__address:i64}>}>>>>,specialbitset:i32,hasparent:i8,noinitializationneeded:i8,nodestructionneeded:i8,nofinalizationneeded:i8,nodefinedassignment:i8,__padding0:!fir.array<3xi8>}>>>,lenvalue:!fir.box<!fir.ptr<!fir.array<?x!fir.type<_QM__fortran_type_infoTvalue{genre:i8,__padding0:!fir.array<7xi8>,value:i64}>>>>,bounds:!fir.box<!fir.ptr<!fir.array<?x?x!fir.type<_QM__fortran_type_infoTvalue{genre:i8,__padding0:!fir.array<7xi8>,value:i64}>>>>,initialization:!fir.type<_QM__fortran_builtinsT__builtin_c_ptr{__address:i64}>}>>>
    %300 = "fir.shape_shift"(%285, %286) : (index, index) -> !fir.shapeshift<1>
    %301 = "fir.declare"(%299, %300) <{fortran_attrs = #fir.var_attrs<target>, operandSegmentSizes = array<i32: 1, 1, 0, 0, 0>, storage_offset = 0 : ui64, uniq_name = "_QFfE.c.t"}> : (!fir.ref<!fir.array<2x!fir.type<_QM__fortran_type_infoTcomponent{name:!fir.box<!fir.ptr<!fir.char<1,?>>>,genre:i8,category:i8,kind:i8,rank:i8,__padding0:!fir.array<4xi8>,offset:i64,characterlen:!fir.type<_QM__fortran_type_infoTvalue{genre:i8,__padding0:!fir.array<7xi8>,value:i64}>,derived:!fir.box<!fir.ptr<!fir.type<_QM__fortran_type_infoTderivedtype{binding:!fir.box<!fir.ptr<!fir.array<?x!fir.type<_QM__fortran_type_infoTbinding{proc:!fir.type<_QM__fortran_builtinsT__builtin_c_funptr{__address:i64}>,name:!fir.box<!fir.ptr<!fir.char<1,?>>>}>>>>,name:!fir.box<!fir.ptr<!fir.char<1,?>>>,sizeinbytes:i64,uninstantiated:!fir.box<!fir.ptr<!fir.type<_QM__fortran_type_infoTderivedtype>>>,kindparameter:!fir.box<!fir.ptr<!fir.array<?xi64>>>,lenparameterkind:!fir.box<!fir.ptr<!fir.array<?xi8>>>,component:!fir.box<!fir.ptr<!fir.array<?x!fir.type<_QM__fortran_type_infoTcomponent>>>>,procptr:!fir.box<!fir.ptr<!fir.array<?x!fir.type<_QM__fortran_type_infoTprocptrcomponent{name:!fir.box<!fir.ptr<!fir.char<1,?>>>,offset:i64,initialization:!fir.type<_QM__fortran_builtinsT__builtin_c_funptr{__address:i64}>}>>>>,special:!fir.box<!fir.ptr<!fir.array<?x!fir.type<_QM__fortran_type_infoTspecialbinding{which:i8,isargdescriptorset:i8,istypebound:i8,specialcaseflag:i8,__padding0:!fir.array<4xi8>,proc:!fir.type<_QM__fortran_builtinsT__builtin_c_funptr{__address:i64}>}>>>>,specialbitset:i32,hasparent:i8,noinitializationneeded:i8,nodestructionneeded:i8,nofinalizationneeded:i8,nodefinedassignment:i8,__padding0:!fir.array<3xi8>}>>>,lenvalue:!fir.box<!fir.ptr<!fir.array<?x!fir.type<_QM__fortran_type_infoTvalue{genre:i8,__padding0:!fir.array<7xi8>,value:i64}>>>>,bounds:!fir.box<!fir.ptr<!fir.array<?x?x!fir.type<_QM__fortran_type_infoTvalue{genre:i8,__padding0:!fir.array<7xi8>,value:i64}>>>>,initialization:!fir.type<_QM__fortran_builtinsT__builtin_c_ptr{__address:i64}>}>>>, !fir.shapeshift<1>) -> !fir.ref<!fir.array<2x!fir.type<_QM__fortran_type_infoTcomponent{name:!fir.box<!fir.ptr<!fir.char<1,?>>>,genre:i8,category:i8,kind:i8,rank:i8,__padding0:!fir.array<4xi8>,offset:i64,characterlen:!fir.type<_QM__fortran_type_infoTvalue{genre:i8,__padding0:!fir.array<7xi8>,value:i64}>,derived:!fir.box<!fir.ptr<!fir.type<_QM__fortran_type_infoTderivedtype{binding:!fir.box<!fir.ptr<!fir.array<?x!fir.type<_QM__fortran_type_infoTbinding{proc:!fir.type<_QM__fortran_builtinsT__builtin_c_funptr{__address:i64}>,name:!fir.box<!fir.ptr<!fir.char<1,?>>>}>>>>,name:!fir.box<!fir.ptr<!fir.char<1,?>>>,sizeinbytes:i64,uninstantiated:!fir.box<!fir.ptr<!fir.type<_QM__fortran_type_infoTderivedtype>>>,kindparameter:!fir.box<!fir.ptr<!fir.array<?xi64>>>,lenparameterkind:!fir.box<!fir.ptr<!fir.array<?xi8>>>,component:!fir.box<!fir.ptr<!fir.array<?x!fir.type<_QM__fortran_type_infoTcomponent>>>>,procptr:!fir.box<!fir.ptr<!fir.array<?x!fir.type<_QM__fortran_type_infoTprocptrcomponent{name:!fir.box<!fir.ptr<!fir.char<1,?>>>,offset:i64,initialization:!fir.type<_QM__fortran_builtinsT__builtin_c_funptr{__address:i64}>}>>>>,special:!fir.box<!fir.ptr<!fir.array<?x!fir.type<_QM__fortran_type_infoTspecialbinding{which:i8,isargdescriptorset:i8,istypebound:i8,specialcaseflag:i8,__padding0:!fir.array<4xi8>,proc:!fir.type<_QM__fortran_builtinsT__builtin_c_funptr{__address:i64}>}>>>>,specialbitset:i32,hasparent:i8,noinitializationneeded:i8,nodestructionneeded:i8,nofinalizationneeded:i8,nodefinedassignment:i8,__padding0:!fir.array<3xi8>}>>>,lenvalue:!fir.box<!fir.ptr<!fir.array<?x!fir.type<_QM__fortran_type_infoTvalue{genre:i8,__padding0:!fir.array<7xi8>,value:i64}>>>>,bounds:!fir.box<!fir.ptr<!fir.array<?x?x!fir.type<_QM__fortran_type_infoTvalue{genre:i8,__padding0:!fir.array<7xi8>,value:i64}>>>>,initialization:!fir.type<_QM__fortran_builtinsT__builtin_c_ptr{__address:i64}>}>>>
    %302 = "fir.embox"(%301, %300) <{operandSegmentSizes = array<i32: 1, 1, 0, 0, 0>}> : (!fir.ref<!fir.array<2x!fir.type<_QM__fortran_type_infoTcomponent{name:!fir.box<!fir.ptr<!fir.char<1,?>>>,genre:i8,category:i8,kind:i8,rank:i8,__padding0:!fir.array<4xi8>,offset:i64,characterlen:!fir.type<_QM__fortran_type_infoTvalue{genre:i8,__padding0:!fir.array<7xi8>,value:i64}>,derived:!fir.box<!fir.ptr<!fir.type<_QM__fortran_type_infoTderivedtype{binding:!fir.box<!fir.ptr<!fir.array<?x!fir.type<_QM__fortran_type_infoTbinding{proc:!fir.type<_QM__fortran_builtinsT__builtin_c_funptr{__address:i64}>,name:!fir.box<!fir.ptr<!fir.char<1,?>>>}>>>>,name:!fir.box<!fir.ptr<!fir.char<1,?>>>,sizeinbytes:i64,uninstantiated:!fir.box<!fir.ptr<!fir.type<_QM__fortran_type_infoTderivedtype>>>,kindparameter:!fir.box<!fir.ptr<!fir.array<?xi64>>>,lenparameterkind:!fir.box<!fir.ptr<!fir.array<?xi8>>>,component:!fir.box<!fir.ptr<!fir.array<?x!fir.type<_QM__fortran_type_infoTcomponent>>>>,procptr:!fir.box<!fir.ptr<!fir.array<?x!fir.type<_QM__fortran_type_infoTprocptrcomponent{name:!fir.box<!fir.ptr<!fir.char<1,?>>>,offset:i64,initialization:!fir.type<_QM__fortran_builtinsT__builtin_c_funptr{__address:i64}>}>>>>,special:!fir.box<!fir.ptr<!fir.array<?x!fir.type<_QM__fortran_type_infoTspecialbinding{which:i8,isargdescriptorset:i8,istypebound:i8,specialcaseflag:i8,__padding0:!fir.array<4xi8>,proc:!fir.type<_QM__fortran_builtinsT__builtin_c_funptr{__address:i64}>}>>>>,specialbitset:i32,hasparent:i8,noinitializationneeded:i8,nodestructionneeded:i8,nofinalizationneeded:i8,nodefinedassignment:i8,__padding0:!fir.array<3xi8>}>>>,lenvalue:!fir.box<!fir.ptr<!fir.array<?x!fir.type<_QM__fortran_type_infoTvalue{genre:i8,__padding0:!fir.array<7xi8>,value:i64}>>>>,bounds:!fir.box<!fir.ptr<!fir.array<?x?x!fir.type<_QM__fortran_type_infoTvalue{genre:i8,__padding0:!fir.array<7xi8>,value:i64}>>>>,initialization:!fir.type<_QM__fortran_builtinsT__builtin_c_ptr{__address:i64}>}>>>, !fir.shapeshift<1>) -> !fir.box<!fir.array<2x!fir.type<_QM__fortran_type_infoTcomponent{name:!fir.box<!fir.ptr<!fir.char<1,?>>>,genre:i8,category:i8,kind:i8,rank:i8,__padding0:!fir.array<4xi8>,offset:i64,characterlen:!fir.type<_QM__fortran_type_infoTvalue{genre:i8,__padding0:!fir.array<7xi8>,value:i64}>,derived:!fir.box<!fir.ptr<!fir.type<_QM__fortran_type_infoTderivedtype{binding:!fir.box<!fir.ptr<!fir.array<?x!fir.type<_QM__fortran_type_infoTbinding{proc:!fir.type<_QM__fortran_builtinsT__builtin_c_funptr{__address:i64}>,name:!fir.box<!fir.ptr<!fir.char<1,?>>>}>>>>,name:!fir.box<!fir.ptr<!fir.char<1,?>>>,sizeinbytes:i64,uninstantiated:!fir.box<!fir.ptr<!fir.type<_QM__fortran_type_infoTderivedtype>>>,kindparameter:!fir.box<!fir.ptr<!fir.array<?xi64>>>,lenparameterkind:!fir.box<!fir.ptr<!fir.array<?xi8>>>,component:!fir.box<!fir.ptr<!fir.array<?x!fir.type<_QM__fortran_type_infoTcomponent>>>>,procptr:!fir.box<!fir.ptr<!fir.array<?x!fir.type<_QM__fortran_type_infoTprocptrcomponent{name:!fir.box<!fir.ptr<!fir.char<1,?>>>,offset:i64,initialization:!fir.type<_QM__fortran_builtinsT__builtin_c_funptr{__address:i64}>}>>>>,special:!fir.box<!fir.ptr<!fir.array<?x!fir.type<_QM__fortran_type_infoTspecialbinding{which:i8,isargdescriptorset:i8,istypebound:i8,specialcaseflag:i8,__padding0:!fir.array<4xi8>,proc:!fir.type<_QM__fortran_builtinsT__builtin_c_funptr{__address:i64}>}>>>>,specialbitset:i32,hasparent:i8,noinitializationneeded:i8,nodestructionneeded:i8,nofinalizationneeded:i8,nodefinedassignment:i8,__padding0:!fir.array<3xi8>}>>>,lenvalue:!fir.box<!fir.ptr<!fir.array<?x!fir.type<_QM__fortran_type_infoTvalue{genre:i8,__padding0:!fir.array<7xi8>,value:i64}>>>>,bounds:!fir.box<!fir.ptr<!fir.array<?x?x!fir.type<_QM__fortran_type_infoTvalue{genre:i8,__padding0:!fir.array<7xi8>,value:i64}>>>>,initialization:!fir.type<_QM__fortran_builtinsT__builtin_c_ptr{__address:i64}>}>>>
    %303 = "fir.address_of"() <{symbol = @_QFfE.dt.t}> : () -> !fir.ref<!fir.type<_QM__fortran_type_infoTderivedtype{binding:!fir.box<!fir.ptr<!fir.array<?x!fir.type<_QM__fortran_type_infoTbinding{proc:!fir.type<_QM__fortran_builtinsT__builtin_c_funptr{__address:i64}>,name:!fir.box<!fir.ptr<!fir.char<1,?>>>}>>>>,name:!fir.box<!fir.ptr<!fir.char<1,?>>>,sizeinbytes:i64,uninstantiated:!fir.box<!fir.ptr<!fir.type<_QM__fortran_type_infoTderivedtype>>>,kindparameter:!fir.box<!fir.ptr<!fir.array<?xi64>>>,lenparameterkind:!fir.box<!fir.ptr<!fir.array<?xi8>>>,component:!fir.box<!fir.ptr<!fir.array<?x!fir.type<_QM__fortran_type_infoTcomponent{name:!fir.box<!fir.ptr<!fir.char<1,?>>>,genre:i8,category:i8,kind:i8,rank:i8,__padding0:!fir.array<4xi8>,offset:i64,characterlen:!fir.type<_QM__fortran_type_infoTvalue{genre:i8,__padding0:!fir.array<7xi8>,value:i64}>,derived:!fir.box<!fir.ptr<!fir.type<_QM__fortran_type_infoTderivedtype>>>,lenvalue:!fir.box<!fir.ptr<!fir.array<?x!fir.type<_QM__fortran_type_infoTvalue{genre:i8,__padding0:!fir.array<7xi8>,value:i64}>>>>,bounds:!fir.box<!fir.ptr<!fir.array<?x?x!fir.type<_QM__fortran_type_infoTvalue{genre:i8,__padding0:!fir.array<7xi8>,value:i64}>>>>,initialization:!fir.type<_QM__fortran_builtinsT__builtin_c_ptr{__address:i64}>}>>>>,procptr:!fir.box<!fir.ptr<!fir.array<?x!fir.type<_QM__fortran_type_infoTprocptrcomponent{name:!fir.box<!fir.ptr<!fir.char<1,?>>>,offset:i64,initialization:!fir.type<_QM__fortran_builtinsT__builtin_c_funptr{__address:i64}>}>>>>,special:!fir.box<!fir.ptr<!fir.array<?x!fir.type<_QM__fortran_type_infoTspecialbinding{which:i8,isargdescriptorset:i8,istypebound:i8,specialcaseflag:i8,__padding0:!fir.array<4xi8>,proc:!fir.type<_QM__fortran_builtinsT__builtin_c_funptr{__address:i64}>}>>>>,specialbitset:i32,hasparent:i8,noinitializationneeded:i8,nodestructionneeded:i8,nofinalizationneeded:i8,nodefinedassignment:i8,__padding0:!fir.array<3xi8>}>>
    %304 = "fir.declare"(%303) <{fortran_attrs = #fir.var_attrs<target>, operandSegmentSizes = array<i32: 1, 0, 0, 0, 0>, storage_offset = 0 : ui64, uniq_name = "_QFfE.dt.t"}> : (!fir.ref<!fir.type<_QM__fortran_type_infoTderivedtype{binding:!fir.box<!fir.ptr<!fir.array<?x!fir.type<_QM__fortran_type_infoTbinding{proc:!fir.type<_QM__fortran_builtinsT__builtin_c_funptr{__address:i64}>,name:!fir.box<!fir.ptr<!fir.char<1,?>>>}>>>>,name:!fir.box<!fir.ptr<!fir.char<1,?>>>,sizeinbytes:i64,uninstantiated:!fir.box<!fir.ptr<!fir.type<_QM__fortran_type_infoTderivedtype>>>,kindparameter:!fir.box<!fir.ptr<!fir.array<?xi64>>>,lenparameterkind:!fir.box<!fir.ptr<!fir.array<?xi8>>>,component:!fir.box<!fir.ptr<!fir.array<?x!fir.type<_QM__fortran_type_infoTcomponent{name:!fir.box<!fir.ptr<!fir.char<1,?>>>,genre:i8,category:i8,kind:i8,rank:i8,__padding0:!fir.array<4xi8>,offset:i64,characterlen:!fir.type<_QM__fortran_type_infoTvalue{genre:i8,__padding0:!fir.array<7xi8>,value:i64}>,derived:!fir.box<!fir.ptr<!fir.type<_QM__fortran_type_infoTderivedtype>>>,lenvalue:!fir.box<!fir.ptr<!fir.array<?x!fir.type<_QM__fortran_type_infoTvalue{genre:i8,__padding0:!fir.array<7xi8>,value:i64}>>>>,bounds:!fir.box<!fir.ptr<!fir.array<?x?x!fir.type<_QM__fortran_type_infoTvalue{genre:i8,__padding0:!fir.array<7xi8>,value:i64}>>>>,initialization:!fir.type<_QM__fortran_builtinsT__builtin_c_ptr{__address:i64}>}>>>>,procptr:!fir.box<!fir.ptr<!fir.array<?x!fir.type<_QM__fortran_type_infoTprocptrcomponent{name:!fir.box<!fir.ptr<!fir.char<1,?>>>,offset:i64,initialization:!fir.type<_QM__fortran_builtinsT__builtin_c_funptr{__address:i64}>}>>>>,special:!fir.box<!fir.ptr<!fir.array<?x!fir.type<_QM__fortran_type_infoTspecialbinding{which:i8,isargdescriptorset:i8,istypebound:i8,specialcaseflag:i8,__padding0:!fir.array<4xi8>,proc:!fir.type<_QM__fortran_builtinsT__builtin_c_funptr{__address:i64}>}>>>>,specialbitset:i32,hasparent:i8,noinitializationneeded:i8,nodestructionneeded:i8,nofinalizationneeded:i8,nodefinedassignment:i8,__padding0:!fir.array<3xi8>}>>) -> !fir.ref<!fir.type<_QM__fortran_type_infoTderivedtype{binding:!fir.box<!fir.ptr<!fir.array<?x!fir.type<_QM__fortran_type_infoTbinding{proc:!fir.type<_QM__fortran_builtinsT__builtin_c_funptr{__address:i64}>,name:!fir.box<!fir.ptr<!fir.char<1,?>>>}>>>>,name:!fir.box<!fir.ptr<!fir.char<1,?>>>,sizeinbytes:i64,uninstantiated:!fir.box<!fir.ptr<!fir.type<_QM__fortran_type_infoTderivedtype>>>,kindparameter:!fir.box<!fir.ptr<!fir.array<?xi64>>>,lenparameterkind:!fir.box<!fir.ptr<!fir.array<?xi8>>>,component:!fir.box<!fir.ptr<!fir.array<?x!fir.type<_QM__fortran_type_infoTcomponent{name:!fir.box<!fir.ptr<!fir.char<1,?>>>,genre:i8,category:i8,kind:i8,rank:i8,__padding0:!fir.array<4xi8>,offset:i64,characterlen:!fir.type<_QM__fortran_type_infoTvalue{genre:i8,__padding0:!fir.array<7xi8>,value:i64}>,derived:!fir.box<!fir.ptr<!fir.type<_QM__fortran_type_infoTderivedtype>>>,lenvalue:!fir.box<!fir.ptr<!fir.array<?x!fir.type<_QM__fortran_type_infoTvalue{genre:i8,__padding0:!fir.array<7xi8>,value:i64}>>>>,bounds:!fir.box<!fir.ptr<!fir.array<?x?x!fir.type<_QM__fortran_type_infoTvalue{genre:i8,__padding0:!fir.array<7xi8>,value:i64}>>>>,initialization:!fir.type<_QM__fortran_builtinsT__builtin_c_ptr{__address:i64}>}>>>>,procptr:!fir.box<!fir.ptr<!fir.array<?x!fir.type<_QM__fortran_type_infoTprocptrcomponent{name:!fir.box<!fir.ptr<!fir.char<1,?>>>,offset:i64,initialization:!fir.type<_QM__fortran_builtinsT__builtin_c_funptr{__address:i64}>}>>>>,special:!fir.box<!fir.ptr<!fir.array<?x!fir.type<_QM__fortran_type_infoTspecialbinding{which:i8,isargdescriptorset:i8,istypebound:i8,specialcaseflag:i8,__padding0:!fir.array<4xi8>,proc:!fir.type<_QM__fortran_builtinsT__builtin_c_funptr{__address:i64}>}>>>>,specialbitset:i32,hasparent:i8,noinitializationneeded:i8,nodestructionneeded:i8,nofinalizationneeded:i8,nodefinedassignment:i8,__padding0:!fir.array<3xi8>}>>
    %305 = "fir.field_index"() <{field_id = "a", on_type = !fir.type<_QFfTt{a:i32,b:i32}>}> : () -> !fir.field
    %306 = "fir.coordinate_of"(%298) <{baseType = !fir.ref<!fir.type<_QFfTt{a:i32,b:i32}>>, field_indices = array<i32: 0>}> : (!fir.ref<!fir.type<_QFfTt{a:i32,b:i32}>>) -> !fir.ref<i32>
    "fir.store"(%284, %306) : (i32, !fir.ref<i32>) -> ()
    %307 = "fir.field_index"() <{field_id = "b", on_type = !fir.type<_QFfTt{a:i32,b:i32}>}> : () -> !fir.field
    %308 = "fir.coordinate_of"(%298) <{baseType = !fir.ref<!fir.type<_QFfTt{a:i32,b:i32}>>, field_indices = array<i32: 1>}> : (!fir.ref<!fir.type<_QFfTt{a:i32,b:i32}>>) -> !fir.ref<i32>
    "fir.store"(%283, %308) : (i32, !fir.ref<i32>) -> ()
    %309 = "fir.array_coor"(%296, %295, %287) <{operandSegmentSizes = array<i32: 1, 1, 0, 1, 0>}> : (!fir.ref<!fir.array<2xi32>>, !fir.shape<1>, index) -> !fir.ref<i32>
    "fir.store"(%282, %309) : (i32, !fir.ref<i32>) -> ()
    %310 = "fir.array_coor"(%296, %295, %286) <{operandSegmentSizes = array<i32: 1, 1, 0, 1, 0>}> : (!fir.ref<!fir.array<2xi32>>, !fir.shape<1>, index) -> !fir.ref<i32>
    "fir.store"(%281, %310) : (i32, !fir.ref<i32>) -> ()
    %311 = "fir.load"(%306) : (!fir.ref<i32>) -> i32
    %312 = "fir.load"(%309) : (!fir.ref<i32>) -> i32
    %313 = "arith.addi"(%311, %312) <{overflowFlags = #arith.overflow<none>}> : (i32, i32) -> i32
    "fir.store"(%313, %297) : (i32, !fir.ref<i32>) -> ()
    "func.return"() : () -> ()
  }) : () -> ()
}) : () -> ()

// -----

// case: a call of the dialect's own has its callee's effects
// declarations: triton
// expect: tt.load = 1
"tt.func"() <{function_type = (f32) -> (f32), sym_name = "square", sym_visibility = "private"}> ({
^bb0(%x: f32):
  %y = arith.mulf %x, %x : f32
  "tt.return"(%y) : (f32) -> ()
}) : () -> ()
"tt.func"() <{function_type = (!tt.ptr<f32>, !tt.ptr<f32>) -> (), sym_name = "k", sym_visibility = "public"}> ({
^bb0(%p: !tt.ptr<f32>, %q: !tt.ptr<f32>):
  %a = "tt.load"(%p) <{isVolatile = false, operandSegmentSizes = array<i32: 1, 0, 0>}> : (!tt.ptr<f32>) -> f32
  %s = "tt.call"(%a) <{callee = @square}> : (f32) -> f32
  %b = "tt.load"(%p) <{isVolatile = false, operandSegmentSizes = array<i32: 1, 0, 0>}> : (!tt.ptr<f32>) -> f32
  %t = arith.addf %s, %b : f32
  "tt.store"(%q, %t) : (!tt.ptr<f32>, f32) -> ()
  "tt.return"() : () -> ()
}) : () -> ()

// -----

// case: a masked store overwrites one with the same mask, and no other
// declarations: triton
// expect: tt.store = 2
"tt.func"() <{function_type = (tensor<8x!tt.ptr<f32>>, tensor<8xf32>, tensor<8xf32>, tensor<8xi1>, tensor<8xi1>) -> (), sym_name = "k", sym_visibility = "public"}> ({
^bb0(%p: tensor<8x!tt.ptr<f32>>, %x: tensor<8xf32>, %y: tensor<8xf32>, %m: tensor<8xi1>, %n: tensor<8xi1>):
  "tt.store"(%p, %x, %n) : (tensor<8x!tt.ptr<f32>>, tensor<8xf32>, tensor<8xi1>) -> ()
  "tt.store"(%p, %x, %m) : (tensor<8x!tt.ptr<f32>>, tensor<8xf32>, tensor<8xi1>) -> ()
  "tt.store"(%p, %y, %m) : (tensor<8x!tt.ptr<f32>>, tensor<8xf32>, tensor<8xi1>) -> ()
  "tt.return"() : () -> ()
}) : () -> ()
