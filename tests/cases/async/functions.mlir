// Async functions that call and await each other.
async.func @double(%x: i32) -> !async.value<i32> {
  %token, %value = async.execute -> !async.value<i32> {
    %sum = arith.addi %x, %x : i32
    async.yield %sum : i32
  }
  %result = async.await %value : !async.value<i32>
  return %result : i32
}

async.func @quadruple(%x: i32) -> !async.value<i32> {
  %once = async.call @double(%x) : (i32) -> !async.value<i32>
  %0 = async.await %once : !async.value<i32>
  %twice = async.call @double(%0) : (i32) -> !async.value<i32>
  %1 = async.await %twice : !async.value<i32>
  return %1 : i32
}

func.func @main() {
  %c = arith.constant 5 : i32
  %value = async.call @quadruple(%c) : (i32) -> !async.value<i32>
  %result = async.await %value : !async.value<i32>
  vector.print %result : i32
  return
}
