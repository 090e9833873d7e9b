// The tests of the Rust, Go and ctypes clients describe my.if as a branch,
// and the second read then goes.
func.func @first(%m: memref<8xi32>, %c: i1) -> i32 {
  %a = "my.peek"(%m) : (memref<8xi32>) -> i32
  "my.if"(%c) ({
    %b = "my.peek"(%m) : (memref<8xi32>) -> i32
    "my.poke"(%m, %b) : (memref<8xi32>, i32) -> ()
  }) : (i1) -> ()
  return %a : i32
}

func.func @second(%m: memref<4xi64>, %c: i1) -> i64 {
  %a = "my.peek"(%m) : (memref<4xi64>) -> i64
  "my.if"(%c) ({
    %b = "my.peek"(%m) : (memref<4xi64>) -> i64
    "my.poke"(%m, %b) : (memref<4xi64>, i64) -> ()
  }) : (i1) -> ()
  return %a : i64
}
