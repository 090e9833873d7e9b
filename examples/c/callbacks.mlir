// Gamma-corrects and posterises an image. MLIR has never heard of the `img` dialect.
func.func @posterize(%in: memref<?x?xi32>, %out: memref<?x?xi32>,
                     %rows: index, %columns: index, %white: i32, %levels: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %y = %c0 to %rows step %c1 {
    scf.for %x = %c0 to %columns step %c1 {
      // The divisor is a non-zero constant, so this may leave the loops.
      %c2 = arith.constant 2 : i32
      %grey = "img.div"(%white, %c2) : (i32, i32) -> i32
      // This must stay: an empty image may come with zero levels.
      %step = "img.div"(%white, %levels) : (i32, i32) -> i32

      // The same pixel twice, and one that is never used.
      %a = "img.load"(%in, %y, %x) : (memref<?x?xi32>, index, index) -> i32
      %b = "img.load"(%in, %y, %x) : (memref<?x?xi32>, index, index) -> i32
      %old = "img.load"(%out, %y, %x) : (memref<?x?xi32>, index, index) -> i32

      %square = "img.mul"(%a, %b) : (i32, i32) -> i32
      %range = "img.mul"(%grey, %c2) : (i32, i32) -> i32
      %gamma = "img.div"(%square, %range) : (i32, i32) -> i32
      %level = "img.div"(%gamma, %step) : (i32, i32) -> i32
      %pixel = "img.mul"(%level, %step) : (i32, i32) -> i32
      "img.store"(%pixel, %out, %y, %x) : (i32, memref<?x?xi32>, index, index) -> ()
    }
  }
  return
}
