// case: groups are neither merged nor hoisted
// expect: async.create_group = 3
// expect: async.create_group in scf.for = 1
func.func @f() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %a = async.create_group %c1 : !async.group
  %b = async.create_group %c1 : !async.group
  async.await_all %a
  async.await_all %b
  scf.for %k = %c0 to %c8 step %c1 {
    %e = async.create_group %c1 : !async.group
    async.await_all %e
  }
  return
}

// -----

// case: tasks with no effects are neither merged nor hoisted
// expect: async.execute = 3
// expect: async.execute in scf.for = 1
func.func @f() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %a = async.execute {
    async.yield
  }
  %b = async.execute {
    async.yield
  }
  scf.for %k = %c0 to %c8 step %c1 {
    %e = async.execute {
      async.yield
    }
  }
  return
}

// -----

// case: a task's last store stays, and an overwritten one goes
// expect: memref.store = 1
// expect: memref.load = 1
func.func @f(%x: i32, %y: i32, %i: index) {
  %t = memref.alloc() : memref<8xi32>
  %a = async.execute {
    memref.store %y, %t[%i] : memref<8xi32>
    memref.store %x, %t[%i] : memref<8xi32>
    %v = memref.load %t[%i] : memref<8xi32>
    "my.print"(%v) : (i32) -> ()
    async.yield
  }
  async.await %a : !async.token
  %b = memref.load %t[%i] : memref<8xi32>
  "my.print"(%b) : (i32) -> ()
  return
}

// -----

// case: a private buffer is untouched by a task that does not name it
// expect: my.sum = 1
func.func @f(%m: memref<8xi32>, %x: i32, %i: index) {
  %t = memref.alloc() : memref<8xi32>
  "my.fill"(%x, %t) : (i32, memref<8xi32>) -> ()
  %a = "my.sum"(%t) : (memref<8xi32>) -> i32
  %e = async.execute {
    memref.store %x, %m[%i] : memref<8xi32>
    async.yield
  }
  async.await %e : !async.token
  %b = "my.sum"(%t) : (memref<8xi32>) -> i32
  "my.print"(%a, %b) : (i32, i32) -> ()
  return
}

// -----

// case: a buffer within a task is private to it
// expect: memref.alloc = 0
func.func private @unknown()
func.func @f(%x: i32, %i: index) {
  %e = async.execute {
    %t = memref.alloc() : memref<8xi32>
    memref.store %x, %t[%i] : memref<8xi32>
    func.call @unknown() : () -> ()
    %a = memref.load %t[%i] : memref<8xi32>
    "my.print"(%a) : (i32) -> ()
    memref.dealloc %t : memref<8xi32>
    async.yield
  }
  return
}

// -----

// case: a read leaves a certain loop inside a task
// expect: memref.load in scf.for = 0
// expect: memref.load in async.execute = 1
func.func @f(%na: memref<8xi32> {llvm.noalias}, %nb: memref<8xi32> {llvm.noalias}, %i: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %t = async.execute {
    scf.for %k = %c0 to %c8 step %c1 {
      %a = memref.load %na[%i] : memref<8xi32>
      memref.store %a, %nb[%k] : memref<8xi32>
    }
    async.yield
  }
  return
}

// -----

// case: a described op with a token result has unknown effects
// expect: my.add = 2
// expect: memref.load = 2
func.func @f(%m: memref<8xi32>, %x: i32, %i: index) {
  %a = memref.load %m[%i] : memref<8xi32>
  %s = "my.add"(%x, %x) : (i32, i32) -> !async.token
  %t = "my.add"(%x, %x) : (i32, i32) -> !gpu.async.token
  %b = memref.load %m[%i] : memref<8xi32>
  "my.print"(%a, %b) : (i32, i32) -> ()
  return
}

// -----

// case: an op with an async value result has unknown effects
// expect: my.sum = 2
func.func @f(%m: memref<8xi32>) {
  %a = "my.sum"(%m) : (memref<8xi32>) -> !async.value<i32>
  %b = "my.sum"(%m) : (memref<8xi32>) -> !async.value<i32>
  "my.print"(%a, %b) : (!async.value<i32>, !async.value<i32>) -> ()
  return
}
