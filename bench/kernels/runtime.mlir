// What the lowered kernels and their drivers call.

func.func private @rtclock() -> f64
func.func private @printI64(i64)
func.func private @printNewline()

memref.global "private" @seed : memref<i32> = dense<1>
memref.global "private" @accesses : memref<i64> = dense<0>

// The next number in [0, 1).
func.func @kern_rand() -> f32 {
  %factor = arith.constant 1664525 : i32
  %addend = arith.constant 1013904223 : i32
  %shift = arith.constant 8 : i32
  %unit = arith.constant 0x33800000 : f32
  %seed = memref.get_global @seed : memref<i32>
  %old = memref.load %seed[] : memref<i32>
  %product = arith.muli %old, %factor : i32
  %new = arith.addi %product, %addend : i32
  memref.store %new, %seed[] : memref<i32>
  %high = arith.shrui %new, %shift : i32
  %number = arith.sitofp %high : i32 to f32
  %fraction = arith.mulf %number, %unit : f32
  return %fraction : f32
}

func.func @count_access() {
  %one = arith.constant 1 : i64
  %accesses = memref.get_global @accesses : memref<i64>
  %old = memref.load %accesses[] : memref<i64>
  %new = arith.addi %old, %one : i64
  memref.store %new, %accesses[] : memref<i64>
  return
}

func.func @reset() {
  %one = arith.constant 1 : i32
  %zero = arith.constant 0 : i64
  %seed = memref.get_global @seed : memref<i32>
  %accesses = memref.get_global @accesses : memref<i64>
  memref.store %one, %seed[] : memref<i32>
  memref.store %zero, %accesses[] : memref<i64>
  return
}

func.func @fill(%data: !llvm.ptr, %count: i64) {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  scf.for %i = %c0 to %count step %c1 : i64 {
    %value = func.call @kern_rand() : () -> f32
    %element = llvm.getelementptr %data[%i] : (!llvm.ptr, i64) -> !llvm.ptr, f32
    llvm.store %value, %element : f32, !llvm.ptr
  }
  return
}

func.func @hash(%start: i64, %data: !llvm.ptr, %count: i64) -> i64 {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %prime = arith.constant 1099511628211 : i64
  %result = scf.for %i = %c0 to %count step %c1 iter_args(%hash = %start) -> i64 : i64 {
    %element = llvm.getelementptr %data[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i32
    %bits = llvm.load %element : !llvm.ptr -> i32
    %wide = arith.extui %bits : i32 to i64
    %mixed = arith.xori %hash, %wide : i64
    %next = arith.muli %mixed, %prime : i64
    scf.yield %next : i64
  }
  return %result : i64
}

// Prints three lines: the nanoseconds, the accesses counted, and the hash.
func.func @report(%start: f64, %end: f64, %hash: i64) {
  %billion = arith.constant 1.0e9 : f64
  %seconds = arith.subf %end, %start : f64
  %scaled = arith.mulf %seconds, %billion : f64
  %nanoseconds = arith.fptosi %scaled : f64 to i64
  %accesses = memref.get_global @accesses : memref<i64>
  %count = memref.load %accesses[] : memref<i64>
  call @printI64(%nanoseconds) : (i64) -> ()
  call @printNewline() : () -> ()
  call @printI64(%count) : (i64) -> ()
  call @printNewline() : () -> ()
  call @printI64(%hash) : (i64) -> ()
  call @printNewline() : () -> ()
  return
}
