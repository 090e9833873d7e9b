// case: ops that are written alike, but divide by different values
// passes: opfx-licm
// expect: llvm.sdiv in scf.for = 1
// expect: llvm.udiv in scf.for = 1
func.func @f(%x: i32, %y: i32, %n: index) {
  %c1 = arith.constant 1 : index
  %two = llvm.mlir.constant(2 : i32) : i32
  scf.for %i = %c1 to %n step %c1 {
    %a = llvm.sdiv %x, %two : i32
    %b = llvm.sdiv %x, %y : i32
    %c = llvm.udiv %x, %y : i32
    %d = llvm.udiv %x, %two : i32
    "my.print"(%a, %b, %c, %d) : (i32, i32, i32, i32) -> ()
  }
  return
}

// -----

// case: loads that differ only in a property
// expect: llvm.load = 3
llvm.func @f(%p: !llvm.ptr) {
  %a = llvm.load %p : !llvm.ptr -> i32
  %b = llvm.load %p : !llvm.ptr -> i32
  %c = llvm.load volatile %p : !llvm.ptr -> i32
  %d = llvm.load volatile %p : !llvm.ptr -> i32
  "my.print"(%a, %b, %c, %d) : (i32, i32, i32, i32) -> ()
  llvm.return
}

// -----

// case: one offset under two data layouts
// expect: llvm.load = 1
module {
  module attributes {llvm.data_layout = "e-p:64:64"} {
    llvm.func @apart(%p: !llvm.ptr, %x: i64, %y: i64) -> i64 {
      %q = llvm.getelementptr inbounds %p[1] : (!llvm.ptr) -> !llvm.ptr, !llvm.ptr
      llvm.store %x, %p : i64, !llvm.ptr
      llvm.store %y, %q : i64, !llvm.ptr
      %v = llvm.load %p : !llvm.ptr -> i64
      llvm.return %v : i64
    }
  }
  module attributes {llvm.data_layout = "e-p:32:32"} {
    llvm.func @overlapping(%p: !llvm.ptr, %x: i64, %y: i64) -> i64 {
      %q = llvm.getelementptr inbounds %p[1] : (!llvm.ptr) -> !llvm.ptr, !llvm.ptr
      llvm.store %x, %p : i64, !llvm.ptr
      llvm.store %y, %q : i64, !llvm.ptr
      %v = llvm.load %p : !llvm.ptr -> i64
      llvm.return %v : i64
    }
  }
}
