// case: a terminator that nothing describes may leave more than its own region
// passes: opfx-dse
// expect: memref.store = 3
func.func @f(%c: i1) -> i32 {
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %zero = arith.constant 0 : i32
  %x = memref.alloca() : memref<i32>
  memref.store %zero, %x[] : memref<i32>
  "my.scope"() ({
    memref.store %one, %x[] : memref<i32>
    "my.scope"(%c) ({
      "my.break"() : () -> ()
    }) : (i1) -> ()
    memref.store %two, %x[] : memref<i32>
    "my.break"() : () -> ()
  }) : () -> ()
  %v = memref.load %x[] : memref<i32>
  return %v : i32
}

// -----

// case: a return inside an undescribed op may skip the second store
// passes: opfx-dse
// expect: memref.store = 2
func.func @f(%c: i1, %a: i32, %b: i32) -> i32 {
  %x = memref.alloca() : memref<i32>
  "my.scope"() ({
    memref.store %a, %x[] : memref<i32>
    scf.if %c {
      "other.if"(%c) ({
        "other.leave"() : () -> ()
      }) : (i1) -> ()
    }
    memref.store %b, %x[] : memref<i32>
    "my.yield"() : () -> ()
  }) : () -> ()
  %v = memref.load %x[] : memref<i32>
  return %v : i32
}

// -----

// case: a call in a region of the dialect's own may throw to its other region
// passes: opfx-dse
// expect: memref.store = 2
func.func private @may_throw()
func.func @f(%a: i32, %b: i32) {
  %x = memref.alloca() : memref<i32>
  "my.scope"() ({
    memref.store %a, %x[] : memref<i32>
    func.call @may_throw() : () -> ()
    memref.store %b, %x[] : memref<i32>
    "my.yield"() : () -> ()
  }, {
    %v = memref.load %x[] : memref<i32>
    "my.print"(%v) : (i32) -> ()
    "my.yield"() : () -> ()
  }) : () -> ()
  return
}

// -----

// case: a described yield skips nothing
// passes: opfx-dse
// expect: memref.store = 1
func.func @f(%a: i32, %b: i32) -> i32 {
  %x = memref.alloca() : memref<i32>
  "my.scope"() ({
    memref.store %a, %x[] : memref<i32>
    "my.scope"() ({
      "my.yield"() : () -> ()
    }) : () -> ()
    memref.store %b, %x[] : memref<i32>
    "my.yield"() : () -> ()
  }) : () -> ()
  %v = memref.load %x[] : memref<i32>
  return %v : i32
}

// -----

// case: a jump out of an op that holds neither store skips neither
// passes: opfx-dse
// expect: memref.store = 1
func.func @f(%a: i32, %b: i32) -> i32 {
  %x = memref.alloca() : memref<i32>
  memref.store %a, %x[] : memref<i32>
  "other.scope"() ({
    "other.leave"() : () -> ()
  }) : () -> ()
  memref.store %b, %x[] : memref<i32>
  %v = memref.load %x[] : memref<i32>
  return %v : i32
}

// -----

// case: a break may skip the barrier that would stand in for a later one
// passes: opfx-barriers
// expect: my.grid_barrier = 1
// expect: my.barrier = 1
func.func @f(%m: memref<8xi32>, %i: index, %a: i32) -> i32 attributes {gpu.kernel} {
  "my.scope"() ({
    memref.store %a, %m[%i] : memref<8xi32>
    "my.scope"() ({
      "my.break"() : () -> ()
    }) : () -> ()
    "my.grid_barrier"() : () -> ()
    "my.yield"() : () -> ()
  }) : () -> ()
  "my.barrier"() : () -> ()
  %v = memref.load %m[%i] : memref<8xi32>
  return %v : i32
}
