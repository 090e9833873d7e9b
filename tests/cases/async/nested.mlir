// Tasks inside tasks, ordered by their dependences.
func.func @main() {
  %c1 = arith.constant 1 : i32
  %c2 = arith.constant 2 : i32
  %c3 = arith.constant 3 : i32
  %c4 = arith.constant 4 : i32
  %outer = async.execute {
    %first = async.execute {
      vector.print %c1 : i32
      async.yield
    }
    %second = async.execute [%first] {
      %inner = async.execute {
        vector.print %c2 : i32
        async.yield
      }
      async.await %inner : !async.token
      async.yield
    }
    async.await %second : !async.token
    vector.print %c3 : i32
    async.yield
  }
  async.await %outer : !async.token
  vector.print %c4 : i32
  return
}
