// Scales a tile in shared memory, in the dialect that pointers.opfx describes. The comments say
// what `opfx opt` makes of each part.

!p = !gx.ptr<f32>
!tile = memref<128xf32, 3>

func.func @scale(%in: !p, %out: !p, %factor: !p, %flag: !p, %valid: i1, %lane: index) -> (f32, f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c128 = arith.constant 128 : index
  %tile = "gx.shared_alloc"() : () -> !tile

  // The second barrier goes.
  %token = "gx.async_copy"(%in, %c0, %tile, %c0, %valid)
      <{operandSegmentSizes = array<i32: 1, 1, 1, 1, 1, 0>}> : (!p, index, !tile, index, i1) -> !gx.token
  "gx.async_wait"(%token) : (!gx.token) -> ()
  "gx.barrier"() : () -> ()
  "gx.barrier"() : () -> ()

  // The loop writes only shared memory, so the load from global memory leaves it.
  scf.for %i = %c0 to %c128 step %c1 {
    %f = "gx.load"(%factor) <{operandSegmentSizes = array<i32: 1, 0, 0>}> : (!p) -> f32
    %x = "gx.shared_load"(%tile, %i) : (!tile, index) -> f32
    %y = arith.mulf %x, %f : f32
    "gx.shared_store"(%y, %tile, %i) : (f32, !tile, index) -> ()
  }

  // The two addresses merge, and the load becomes the value that was stored.
  %mine = "gx.shared_load"(%tile, %lane) : (!tile, index) -> f32
  %to = "gx.add"(%out, %lane) : (!p, index) -> !p
  "gx.store"(%to, %mine) <{cache = "streaming"}> : (!p, f32) -> ()
  %again = "gx.add"(%out, %lane) : (!p, index) -> !p
  %stored = "gx.load"(%again) <{operandSegmentSizes = array<i32: 1, 0, 0>}> : (!p) -> f32

  // A store with a mask may not happen, so the load after it stays.
  "gx.store"(%flag, %stored, %valid) : (!p, f32, i1) -> ()
  %seen = "gx.load"(%flag) <{operandSegmentSizes = array<i32: 1, 0, 0>}> : (!p) -> f32

  // Volatile loads stay, both of them, though one is unused.
  %first = "gx.load"(%flag) <{volatile, operandSegmentSizes = array<i32: 1, 0, 0>}> : (!p) -> f32
  %last = "gx.load"(%flag) <{volatile, operandSegmentSizes = array<i32: 1, 0, 0>}> : (!p) -> f32
  return %seen, %last : f32, f32
}
