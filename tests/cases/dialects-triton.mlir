// case: shared memory gives back what was stored, whatever happens to global memory
// declarations: triton
// expect: ttg.local_load = 0
func.func @f(%m: !ttg.memdesc<8xf32>, %x: tensor<8xf32>, %p: tensor<8x!tt.ptr<f32>>) -> tensor<8xf32> {
  "ttg.local_store"(%x, %m) : (tensor<8xf32>, !ttg.memdesc<8xf32>) -> ()
  "tt.store"(%p, %x) : (tensor<8x!tt.ptr<f32>>, tensor<8xf32>) -> ()
  %v = "ttg.local_load"(%m) : (!ttg.memdesc<8xf32>) -> tensor<8xf32>
  return %v : tensor<8xf32>
}

// -----

// case: it does not through another layout
// declarations: triton
// expect: ttg.local_load = 1
func.func @f(%m: !ttg.memdesc<8xf32>, %x: tensor<8xf32>) -> tensor<8xf32> {
  %other = "ttg.memdesc_reinterpret"(%m) : (!ttg.memdesc<8xf32>) -> !ttg.memdesc<8xf32, #ttg.padded>
  "ttg.local_store"(%x, %m) : (tensor<8xf32>, !ttg.memdesc<8xf32>) -> ()
  %v = "ttg.local_load"(%other) : (!ttg.memdesc<8xf32, #ttg.padded>) -> tensor<8xf32>
  return %v : tensor<8xf32>
}

// -----

// case: a copy lands at the wait, and an empty group still counts
// declarations: triton
// expect: ttg.local_load = 2
// expect: ttg.async_copy_global_to_local = 1
// expect: ttg.async_commit_group = 2
// expect: ttg.async_wait = 1
func.func @f(%p: tensor<8x!tt.ptr<f32>>) -> (tensor<8xf32>, tensor<8xf32>) {
  %m = "ttg.local_alloc"() : () -> !ttg.memdesc<8xf32>
  %copy = "ttg.async_copy_global_to_local"(%p, %m) : (tensor<8x!tt.ptr<f32>>, !ttg.memdesc<8xf32>) -> !ttg.async.token
  %first = "ttg.async_commit_group"() : () -> !ttg.async.token
  %second = "ttg.async_commit_group"() : () -> !ttg.async.token
  %a = "ttg.local_load"(%m) : (!ttg.memdesc<8xf32>) -> tensor<8xf32>
  %done = "ttg.async_wait"() <{num = 1 : i32}> : () -> !ttg.async.token
  %b = "ttg.local_load"(%m) : (!ttg.memdesc<8xf32>) -> tensor<8xf32>
  return %a, %b : tensor<8xf32>, tensor<8xf32>
}

// -----

// case: a barrier for shared memory does not stand in for a whole one
// declarations: triton
// expect: ttg.barrier = 2
func.func @f(%p: tensor<8x!tt.ptr<f32>>, %x: tensor<8xf32>) -> tensor<8xf32> {
  "tt.store"(%p, %x) : (tensor<8x!tt.ptr<f32>>, tensor<8xf32>) -> ()
  "ttg.barrier"() <{addrSpace = 1 : i32}> : () -> ()
  "ttg.barrier"() <{addrSpace = 31 : i32}> : () -> ()
  "ttg.barrier"() <{addrSpace = 31 : i32}> : () -> ()
  %v = "tt.load"(%p) <{operandSegmentSizes = array<i32: 1, 0, 0>}> : (tensor<8x!tt.ptr<f32>>) -> tensor<8xf32>
  return %v : tensor<8xf32>
}

// -----

// case: a load is repeated after an atomic that acquires, and not after a relaxed one
// declarations: triton
// expect: tt.load = 2
// expect: tt.atomic_rmw = 2
func.func @f(%p: !tt.ptr<f32> {llvm.noalias}, %flag: !tt.ptr<i32>, %n: i32) -> (f32, f32, f32) {
  %a = "tt.load"(%p) <{operandSegmentSizes = array<i32: 1, 0, 0>}> : (!tt.ptr<f32>) -> f32
  %relaxed = "tt.atomic_rmw"(%flag, %n) <{sem = 1 : i32}> : (!tt.ptr<i32>, i32) -> i32
  %b = "tt.load"(%p) <{operandSegmentSizes = array<i32: 1, 0, 0>}> : (!tt.ptr<f32>) -> f32
  %acquired = "tt.atomic_rmw"(%flag, %n) <{sem = 2 : i32}> : (!tt.ptr<i32>, i32) -> i32
  %c = "tt.load"(%p) <{operandSegmentSizes = array<i32: 1, 0, 0>}> : (!tt.ptr<f32>) -> f32
  return %a, %b, %c : f32, f32, f32
}

// -----

// case: assembly that is marked pure may read through a pointer
// declarations: triton
// expect: tt.store = 2
func.func @f(%p: !tt.ptr<f32>, %x: f32) {
  "tt.store"(%p, %x) : (!tt.ptr<f32>, f32) -> ()
  %v = "tt.elementwise_inline_asm"(%p) <{pure = true}> : (!tt.ptr<f32>) -> f32
  "tt.store"(%p, %v) : (!tt.ptr<f32>, f32) -> ()
  return
}

// -----

// case: a load leaves a loop that runs, past a reduction
// declarations: triton
// expect: tt.load in scf.for = 0
func.func @f(%p: tensor<8x!tt.ptr<f32>>, %x: tensor<8xf32>) -> tensor<8xf32> {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %four = arith.constant 4 : i32
  %last = scf.for %i = %zero to %four step %one iter_args(%so_far = %x) -> tensor<8xf32> : i32 {
    %sum = "tt.reduce"(%so_far) <{axis = 0 : i32}> ({
    ^bb0(%a: f32, %b: f32):
      %c = arith.addf %a, %b : f32
      "tt.reduce.return"(%c) : (f32) -> ()
    }) : (tensor<8xf32>) -> f32
    %sums = "tt.splat"(%sum) : (f32) -> tensor<8xf32>
    %v = "tt.load"(%p) <{operandSegmentSizes = array<i32: 1, 0, 0>}> : (tensor<8x!tt.ptr<f32>>) -> tensor<8xf32>
    %next = arith.mulf %sums, %v : tensor<8xf32>
    scf.yield %next : tensor<8xf32>
  }
  return %last : tensor<8xf32>
}

// -----

// case: assembly that is marked pure may read shared memory, and is merged if it is given numbers
// declarations: triton
// expect: ttg.local_store = 2
// expect: tt.elementwise_inline_asm = 2
func.func @f(%m: !ttg.memdesc<8xf32>, %x: tensor<8xf32>) -> (tensor<8xf32>, tensor<8xf32>) {
  "ttg.local_store"(%x, %m) : (tensor<8xf32>, !ttg.memdesc<8xf32>) -> ()
  %v = "tt.elementwise_inline_asm"(%m) <{pure = true}> : (!ttg.memdesc<8xf32>) -> tensor<8xf32>
  "ttg.local_store"(%v, %m) : (tensor<8xf32>, !ttg.memdesc<8xf32>) -> ()
  %a = "tt.elementwise_inline_asm"(%x) <{pure = true}> : (tensor<8xf32>) -> tensor<8xf32>
  %b = "tt.elementwise_inline_asm"(%x) <{pure = true}> : (tensor<8xf32>) -> tensor<8xf32>
  return %a, %b : tensor<8xf32>, tensor<8xf32>
}

// -----

// case: the lanes of a tensor of pointers may overlap those of one further on
// declarations: triton
// expect: tt.load = 2
func.func @f(%p: tensor<8x!tt.ptr<f32>>, %x: tensor<8xf32>) -> (tensor<8xf32>, tensor<8xf32>) {
  %one = arith.constant dense<1> : tensor<8xi32>
  %q = "tt.addptr"(%p, %one) : (tensor<8x!tt.ptr<f32>>, tensor<8xi32>) -> tensor<8x!tt.ptr<f32>>
  %a = "tt.load"(%p) <{operandSegmentSizes = array<i32: 1, 0, 0>}> : (tensor<8x!tt.ptr<f32>>) -> tensor<8xf32>
  "tt.store"(%q, %x) : (tensor<8x!tt.ptr<f32>>, tensor<8xf32>) -> ()
  %b = "tt.load"(%p) <{operandSegmentSizes = array<i32: 1, 0, 0>}> : (tensor<8x!tt.ptr<f32>>) -> tensor<8xf32>
  return %a, %b : tensor<8xf32>, tensor<8xf32>
}

// -----

// case: so may a block that a descriptor stores, at any offset
// declarations: triton
// expect: tt.load = 2
func.func @f(%p: !tt.ptr<f32>, %x: tensor<8xf32>, %n: i32, %stride: i64) -> (f32, f32) {
  %four = arith.constant 4 : i32
  %q = "tt.addptr"(%p, %four) : (!tt.ptr<f32>, i32) -> !tt.ptr<f32>
  %d = "tt.make_tensor_descriptor"(%p, %n, %stride) : (!tt.ptr<f32>, i32, i64) -> !tt.tensordesc<8xf32>
  %a = "tt.load"(%q) <{operandSegmentSizes = array<i32: 1, 0, 0>}> : (!tt.ptr<f32>) -> f32
  "tt.descriptor_store"(%d, %x, %n) : (!tt.tensordesc<8xf32>, tensor<8xf32>, i32) -> ()
  %b = "tt.load"(%q) <{operandSegmentSizes = array<i32: 1, 0, 0>}> : (!tt.ptr<f32>) -> f32
  return %a, %b : f32, f32
}
