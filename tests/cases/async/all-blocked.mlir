// More tasks than workers block in a plain function, on a token that a task
// queued behind them completes. MLIR 22's own runtime hangs.
func.func @block(%gate: !async.token) {
  async.runtime.await %gate : !async.token
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %workers = async.runtime.num_worker_threads : index
  %n = arith.addi %workers, %workers : index
  %gate = async.runtime.create : !async.token
  %group = async.create_group %n : !async.group
  scf.for %i = %c0 to %n step %c1 {
    %token = async.execute {
      func.call @block(%gate) : (!async.token) -> ()
      async.yield
    }
    %rank = async.add_to_group %token, %group : !async.token
  }
  %opener = async.execute {
    async.runtime.set_available %gate : !async.token
    async.yield
  }
  async.await_all %group
  vector.print %c1 : index
  return
}
