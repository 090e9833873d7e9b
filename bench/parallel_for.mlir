// Prints the seconds that one parallel y += 2x over ROWS x 512 floats takes.
func.func private @rtclock() -> f64

func.func @saxpy(%x: memref<ROWSx512xf32>, %y: memref<ROWSx512xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = arith.constant ROWS : index
  %columns = arith.constant 512 : index
  %two = arith.constant 2.0 : f32
  scf.parallel (%i, %j) = (%c0, %c0) to (%rows, %columns) step (%c1, %c1) {
    %a = memref.load %x[%i, %j] : memref<ROWSx512xf32>
    %b = memref.load %y[%i, %j] : memref<ROWSx512xf32>
    %scaled = arith.mulf %a, %two : f32
    %sum = arith.addf %scaled, %b : f32
    memref.store %sum, %y[%i, %j] : memref<ROWSx512xf32>
  }
  return
}

memref.global "private" @x : memref<ROWSx512xf32> = dense<1.0>
memref.global "private" @y : memref<ROWSx512xf32> = dense<1.0>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rounds = arith.constant ROUNDS : index
  %count = arith.constant ROUNDS.0 : f64
  %x = memref.get_global @x : memref<ROWSx512xf32>
  %y = memref.get_global @y : memref<ROWSx512xf32>
  call @saxpy(%x, %y) : (memref<ROWSx512xf32>, memref<ROWSx512xf32>) -> ()
  %start = call @rtclock() : () -> f64
  scf.for %round = %c0 to %rounds step %c1 {
    func.call @saxpy(%x, %y) : (memref<ROWSx512xf32>, memref<ROWSx512xf32>) -> ()
  }
  %end = call @rtclock() : () -> f64
  %all = arith.subf %end, %start : f64
  %each = arith.divf %all, %count : f64
  vector.print %each : f64
  return
}
