// The task outlives `main`. Its code must not be unmapped under it.
func.func private @usleep(i32) -> i32
func.func @main() {
  %token = async.execute {
    %us = arith.constant 100000 : i32
    %ignored = func.call @usleep(%us) : (i32) -> i32
    vector.print %us : i32
    async.yield
  }
  return
}
