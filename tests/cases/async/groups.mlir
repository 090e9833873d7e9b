// An empty group, and one of a thousand tasks that another task awaits.
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 1000 : index
  %empty = async.create_group %c0 : !async.group
  async.await_all %empty

  %cells = memref.alloc() : memref<1000xindex>
  %group = async.create_group %n : !async.group
  %last = scf.for %i = %c0 to %n step %c1 iter_args(%unused = %c0) -> index {
    %token = async.execute {
      memref.store %i, %cells[%i] : memref<1000xindex>
      async.yield
    }
    %rank = async.add_to_group %token, %group : !async.token
    scf.yield %rank : index
  }
  vector.print %last : index
  %done = async.execute {
    async.await_all %group
    async.yield
  }
  async.await %done : !async.token
  %sum = scf.for %i = %c0 to %n step %c1 iter_args(%total = %c0) -> index {
    %cell = memref.load %cells[%i] : memref<1000xindex>
    %next = arith.addi %total, %cell : index
    scf.yield %next : index
  }
  vector.print %sum : index
  memref.dealloc %cells : memref<1000xindex>
  return
}
