// Values as results, as operands, and inside other values.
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
  %t2, %boxed = async.execute -> !async.value<!async.value<i8>> {
    %t, %inner = async.execute -> !async.value<i8> {
      %c = arith.constant 9 : i8
      async.yield %c : i8
    }
    async.yield %inner : !async.value<i8>
  }
  %0 = async.await %square : !async.value<i64>
  vector.print %0 : i64
  %1 = async.await %half : !async.value<f32>
  vector.print %1 : f32
  %2 = async.await %boxed : !async.value<!async.value<i8>>
  %3 = async.await %2 : !async.value<i8>
  vector.print %3 : i8
  return
}
