// bins[255 * (data[i] - low) / (high - low)] += 1, with low = -range[0] and high = 1 + range[1].
// Nothing but their resources says that `range` and `bins` are apart.
func.func @kernel(%data: memref<500000xf32>, %range: memref<2xf32>, %bins: memref<256xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 500000 : index
  %one = arith.constant 1.0 : f32
  %top = arith.constant 255.0 : f32
  scf.for %i = %c0 to %n step %c1 {
    %below = "kern.param"(%range, %c0) : (memref<2xf32>, index) -> f32
    %above = "kern.param"(%range, %c1) : (memref<2xf32>, index) -> f32
    %low = arith.negf %below : f32
    %high = arith.addf %one, %above : f32
    %width = arith.subf %high, %low : f32
    %density = "kern.div"(%top, %width) : (f32, f32) -> f32
    %value = "kern.load"(%data, %i) : (memref<500000xf32>, index) -> f32
    %inside = arith.cmpf olt, %value, %high : f32
    scf.if %inside {
      %again = "kern.load"(%data, %i) : (memref<500000xf32>, index) -> f32
      %offset = arith.subf %again, %low : f32
      %position = arith.mulf %offset, %density : f32
      %whole = arith.fptosi %position : f32 to i32
      %bin = arith.index_cast %whole : i32 to index
      "kern.count"(%one, %bins, %bin) : (f32, memref<256xf32>, index) -> ()
    }
  }
  return
}
