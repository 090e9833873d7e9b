// A failed assertion spreads to a task's values, its dependents and its group.
func.func @main() {
  %false = arith.constant false
  %c2 = arith.constant 2 : index
  %good = async.execute {
    async.yield
  }
  %bad, %value = async.execute -> !async.value<i32> {
    cf.assert %false, "fails"
    %c = arith.constant 1 : i32
    async.yield %c : i32
  }
  %dependent = async.execute [%bad] {
    async.yield
  }
  %group = async.create_group %c2 : !async.group
  %r0 = async.add_to_group %good, %group : !async.token
  %r1 = async.add_to_group %dependent, %group : !async.token
  async.runtime.await %group : !async.group
  async.runtime.await %value : !async.value<i32>

  %0 = async.runtime.is_error %good : !async.token
  vector.print %0 : i1
  %1 = async.runtime.is_error %value : !async.value<i32>
  vector.print %1 : i1
  %2 = async.runtime.is_error %dependent : !async.token
  vector.print %2 : i1
  %3 = async.runtime.is_error %group : !async.group
  vector.print %3 : i1
  return
}
