// out[i] = sum over j of (in[i, j] - mean[0])^2, with the differences kept in a scratch row.
func.func @kernel(%in: memref<2048x256xf32>, %mean: memref<1xf32>, %out: memref<2048xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = arith.constant 2048 : index
  %columns = arith.constant 256 : index
  %zero = arith.constant 0.0 : f32
  scf.for %i = %c0 to %rows step %c1 {
    %scratch = "kern.alloc"() : () -> memref<256xf32>
    %total = scf.for %j = %c0 to %columns step %c1 iter_args(%sum = %zero) -> f32 {
      %m = "kern.param"(%mean, %c0) : (memref<1xf32>, index) -> f32
      %value = "kern.load"(%in, %i, %j) : (memref<2048x256xf32>, index, index) -> f32
      %difference = arith.subf %value, %m : f32
      "kern.store"(%difference, %scratch, %j) : (f32, memref<256xf32>, index) -> ()
      %left = "kern.load"(%scratch, %j) : (memref<256xf32>, index) -> f32
      %right = "kern.load"(%scratch, %j) : (memref<256xf32>, index) -> f32
      %square = arith.mulf %left, %right : f32
      %next = arith.addf %sum, %square : f32
      scf.yield %next : f32
    }
    "kern.store"(%total, %out, %i) : (f32, memref<2048xf32>, index) -> ()
    "kern.free"(%scratch) : (memref<256xf32>) -> ()
  }
  return
}
