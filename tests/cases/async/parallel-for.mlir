// Fills a matrix with products in parallel, and sums it.
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 100 : index
  %cells = memref.alloc() : memref<100x100xindex>
  scf.parallel (%i, %j) = (%c0, %c0) to (%n, %n) step (%c1, %c1) {
    %product = arith.muli %i, %j : index
    memref.store %product, %cells[%i, %j] : memref<100x100xindex>
  }
  %sum = scf.for %i = %c0 to %n step %c1 iter_args(%outer = %c0) -> index {
    %row = scf.for %j = %c0 to %n step %c1 iter_args(%inner = %outer) -> index {
      %cell = memref.load %cells[%i, %j] : memref<100x100xindex>
      %next = arith.addi %inner, %cell : index
      scf.yield %next : index
    }
    scf.yield %row : index
  }
  vector.print %sum : index
  memref.dealloc %cells : memref<100x100xindex>
  return
}
