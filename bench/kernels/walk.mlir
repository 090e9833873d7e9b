// Each walker takes 256 steps:
//   at[w] += step[0] * (rand() - 0.5)
//   if rand() < 0.1 * at[w], then hits[w] += 1
//   at[w] = max(at[w], 0)
func.func @kernel(%step: memref<1xf32> {llvm.noalias}, %at: memref<1024xf32> {llvm.noalias},
                  %hits: memref<1024xf32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %walkers = arith.constant 1024 : index
  %steps = arith.constant 256 : index
  %zero = arith.constant 0.0 : f32
  %tenth = arith.constant 0.1 : f32
  %half = arith.constant 0.5 : f32
  %one = arith.constant 1.0 : f32
  scf.for %t = %c0 to %steps step %c1 {
    scf.for %w = %c0 to %walkers step %c1 {
      %size = "kern.param"(%step, %c0) : (memref<1xf32>, index) -> f32
      %old = "kern.load"(%at, %w) : (memref<1024xf32>, index) -> f32
      %draw = "kern.rand"() : () -> f32
      %centred = arith.subf %draw, %half : f32
      %move = arith.mulf %size, %centred : f32
      %new = arith.addf %old, %move : f32
      "kern.store"(%new, %at, %w) : (f32, memref<1024xf32>, index) -> ()

      %luck = "kern.rand"() : () -> f32
      %here = "kern.load"(%at, %w) : (memref<1024xf32>, index) -> f32
      %odds = arith.mulf %tenth, %here : f32
      %hit = arith.cmpf olt, %luck, %odds : f32
      scf.if %hit {
        "kern.count"(%one, %hits, %w) : (f32, memref<1024xf32>, index) -> ()
      }

      %loose = "kern.load"(%at, %w) : (memref<1024xf32>, index) -> f32
      %held = arith.maxnumf %loose, %zero : f32
      "kern.store"(%held, %at, %w) : (f32, memref<1024xf32>, index) -> ()
    }
  }
  return
}
