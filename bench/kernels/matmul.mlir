// c[i, j] += scale[0] * a[i, k] * b[k, j]
func.func @kernel(%a: memref<96x96xf32> {llvm.noalias}, %b: memref<96x96xf32> {llvm.noalias},
                  %scale: memref<1xf32> {llvm.noalias}, %c: memref<96x96xf32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 96 : index
  scf.for %i = %c0 to %n step %c1 {
    scf.for %k = %c0 to %n step %c1 {
      scf.for %j = %c0 to %n step %c1 {
        %s = "kern.param"(%scale, %c0) : (memref<1xf32>, index) -> f32
        %aik = "kern.load"(%a, %i, %k) : (memref<96x96xf32>, index, index) -> f32
        %bkj = "kern.load"(%b, %k, %j) : (memref<96x96xf32>, index, index) -> f32
        %scaled = arith.mulf %s, %aik : f32
        %product = arith.mulf %scaled, %bkj : f32
        %old = "kern.load"(%c, %i, %j) : (memref<96x96xf32>, index, index) -> f32
        %new = arith.addf %old, %product : f32
        "kern.store"(%new, %c, %i, %j) : (f32, memref<96x96xf32>, index, index) -> ()
      }
    }
  }
  return
}
