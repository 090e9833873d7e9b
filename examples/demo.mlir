// for i in 1..n:  y[i] = y[i - 1] + gain * x[i];  total += y[i]
!row = memref<?xi32>
!cell = memref<i32>
func.func @integrate(%n: index, %x: !row, %gain: !cell,
                     %y: !row {llvm.noalias}, %total: !cell {llvm.noalias}) {
  %c1 = arith.constant 1 : index
  "toy.for"(%c1, %n) ({
  ^body(%i: index):
    %before = arith.subi %i, %c1 : index
    %last = "toy.load"(%y, %before) : (!row, index) -> i32
    %factor = "toy.load"(%gain) : (!cell) -> i32
    %sample = "toy.load"(%x, %i) : (!row, index) -> i32
    %scaled = arith.muli %factor, %sample : i32
    %next = arith.addi %last, %scaled : i32
    "toy.store"(%next, %y, %i) : (i32, !row, index) -> ()
    %old = "toy.load"(%total) : (!cell) -> i32
    %again = "toy.load"(%y, %i) : (!row, index) -> i32
    %new = arith.addi %old, %again : i32
    "toy.store"(%new, %total) : (i32, !cell) -> ()
    "toy.yield"() : () -> ()
  }) : (index, index) -> ()
  return
}
