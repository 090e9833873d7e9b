// A five-point stencil, one statement a term:
//   out[i, j] = w[0] * in[i, j]
//   out[i, j] += w[1] * (in[i - 1, j] + in[i + 1, j] - in[i, j])
//   out[i, j] += w[2] * (in[i, j - 1] + in[i, j + 1] - in[i, j])
func.func @kernel(%in: memref<512x512xf32> {llvm.noalias}, %w: memref<3xf32> {llvm.noalias},
                  %out: memref<512x512xf32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %last = arith.constant 511 : index
  scf.for %i = %c1 to %last step %c1 {
    scf.for %j = %c1 to %last step %c1 {
      %w0 = "kern.param"(%w, %c0) : (memref<3xf32>, index) -> f32
      %centre0 = "kern.load"(%in, %i, %j) : (memref<512x512xf32>, index, index) -> f32
      %term0 = arith.mulf %w0, %centre0 : f32
      "kern.store"(%term0, %out, %i, %j) : (f32, memref<512x512xf32>, index, index) -> ()

      %up = arith.subi %i, %c1 : index
      %down = arith.addi %i, %c1 : index
      %w1 = "kern.param"(%w, %c1) : (memref<3xf32>, index) -> f32
      %before1 = "kern.load"(%in, %up, %j) : (memref<512x512xf32>, index, index) -> f32
      %after1 = "kern.load"(%in, %down, %j) : (memref<512x512xf32>, index, index) -> f32
      %centre1 = "kern.load"(%in, %i, %j) : (memref<512x512xf32>, index, index) -> f32
      %pair1 = arith.addf %before1, %after1 : f32
      %slope1 = arith.subf %pair1, %centre1 : f32
      %term1 = arith.mulf %w1, %slope1 : f32
      %old1 = "kern.load"(%out, %i, %j) : (memref<512x512xf32>, index, index) -> f32
      %new1 = arith.addf %old1, %term1 : f32
      "kern.store"(%new1, %out, %i, %j) : (f32, memref<512x512xf32>, index, index) -> ()

      %left = arith.subi %j, %c1 : index
      %right = arith.addi %j, %c1 : index
      %w2 = "kern.param"(%w, %c2) : (memref<3xf32>, index) -> f32
      %before2 = "kern.load"(%in, %i, %left) : (memref<512x512xf32>, index, index) -> f32
      %after2 = "kern.load"(%in, %i, %right) : (memref<512x512xf32>, index, index) -> f32
      %centre2 = "kern.load"(%in, %i, %j) : (memref<512x512xf32>, index, index) -> f32
      %pair2 = arith.addf %before2, %after2 : f32
      %slope2 = arith.subf %pair2, %centre2 : f32
      %term2 = arith.mulf %w2, %slope2 : f32
      %old2 = "kern.load"(%out, %i, %j) : (memref<512x512xf32>, index, index) -> f32
      %new2 = arith.addf %old2, %term2 : f32
      "kern.store"(%new2, %out, %i, %j) : (f32, memref<512x512xf32>, index, index) -> ()
    }
  }
  return
}
