// Values as results and as operands.
func.func @main() {
  %t0, %seven = async.execute -> !async.value<i64> {
    %c = arith.constant 7 : i64
    async.yield %c : i64
  }
  %t1, %square, %half = async.execute (%seven as %x: !async.value<i64>)
      -> (!async.value<i64>, !async.value<f32>) {
    %product = arith.muli %x, %x : i64
    %c = arith.constant 0.5 : f32
    async.yield %product, %c : i64, f32
  }
  %0 = async.await %square : !async.value<i64>
  vector.print %0 : i64
  %1 = async.await %half : !async.value<f32>
  vector.print %1 : f32
  return
}
