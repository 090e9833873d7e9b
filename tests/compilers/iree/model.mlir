util.global private mutable @count = dense<0> : tensor<i32>
func.func @main(%a: tensor<64x128xf16>, %b: tensor<128x64xf16>, %d: tensor<?x64xf32>) -> (tensor<64x64xf32>, tensor<?x64xf32>, tensor<4xf32>) {
  %z = arith.constant 0.0 : f32
  %e = tensor.empty() : tensor<64x64xf32>
  %f = linalg.fill ins(%z : f32) outs(%e : tensor<64x64xf32>) -> tensor<64x64xf32>
  %m = linalg.matmul ins(%a, %b : tensor<64x128xf16>, tensor<128x64xf16>) outs(%f : tensor<64x64xf32>) -> tensor<64x64xf32>
  %s = math.exp %d : tensor<?x64xf32>
  %w = arith.constant dense_resource<weights> : tensor<4xf32>
  %r = tensor.extract_slice %m[0, 0] [1, 4] [1, 1] : tensor<64x64xf32> to tensor<4xf32>
  %t = arith.mulf %w, %r : tensor<4xf32>
  return %m, %s, %t : tensor<64x64xf32>, tensor<?x64xf32>, tensor<4xf32>
}
{-# dialect_resources: { builtin: { weights: "0x040000000000803F000000400000404000008040" } } #-}
