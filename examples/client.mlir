// What the Rust, Go and ctypes clients optimise. MLIR gives each function to a
// thread of its own.
//
// Once it is known that `my.peek` only reads and `my.poke` only writes, the
// first two peeks merge and the third stays. Once `my.add` is pure, it leaves
// the loop.

func.func @first(%m: memref<f32>, %from: index, %to: index, %step: index) -> f32 {
  %a = "my.peek"(%m) : (memref<f32>) -> f32
  %b = "my.peek"(%m) : (memref<f32>) -> f32
  scf.for %i = %from to %to step %step {
    %sum = "my.add"(%a, %b) : (f32, f32) -> f32
    "my.poke"(%m, %sum) : (memref<f32>, f32) -> ()
  }
  %c = "my.peek"(%m) : (memref<f32>) -> f32
  return %c : f32
}

func.func @second(%m: memref<i32>, %from: index, %to: index, %step: index) -> i32 {
  %a = "my.peek"(%m) : (memref<i32>) -> i32
  %b = "my.peek"(%m) : (memref<i32>) -> i32
  scf.for %i = %from to %to step %step {
    %sum = "my.add"(%a, %b) : (i32, i32) -> i32
    "my.poke"(%m, %sum) : (memref<i32>, i32) -> ()
  }
  %c = "my.peek"(%m) : (memref<i32>) -> i32
  return %c : i32
}
