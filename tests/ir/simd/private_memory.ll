; REQUIRES: x86_64
; RUN: kiln-opt -mcpu=haswell -width=8 -passes=vectorize %s | FileCheck %s
; RUN: kiln-opt -mcpu=haswell -width=1 -passes=vectorize %s | FileCheck %s --check-prefix=SCALAR

; The small array stays on the stack. In both, a uniform index is a plain vector access.
; CHECK: width 8, scratch 65536
; CHECK: alloca [512 x i8], align 64
; CHECK: store <8 x i32>
; CHECK: load <8 x i32>
; CHECK: store <8 x i32>

; SCALAR: width 1, scratch 8192
; SCALAR: alloca [16 x i32]
define void @kiln.item(i32 %x, i64 %j, i64 %k) {
  %small = alloca [16 x i32]
  %large = alloca [2048 x i32]
  %written = getelementptr i32, ptr %small, i64 %j
  store i32 %x, ptr %written
  %read = getelementptr i32, ptr %small, i64 %k
  %value = load i32, ptr %read
  %kept = getelementptr i32, ptr %large, i64 %k
  store i32 %value, ptr %kept
  ret void
}
