; RUN: kiln-opt -passes=size-stack-allocs,expand-block-operations %s | FileCheck %s --implicit-check-not='{{ call }}'
declare noalias ptr @kiln.stackalloc.0(i64)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

; CHECK-DAG: alloca [64 x i8]
; CHECK-DAG: alloca [32768 x i8]
; The zeros are as wide as the floats that follow them.
; CHECK: store i32 0,
define void @kiln.item(i32 %i, i64 %unbounded) {
  %count = urem i32 %i, 9
  %wide = zext i32 %count to i64
  %bytes = shl i64 %wide, 3
  %small = call ptr @kiln.stackalloc.0(i64 %bytes)
  call void @llvm.memset.p0.i64(ptr %small, i8 0, i64 %bytes, i1 false)
  store float 1.0, ptr %small
  %large = call ptr @kiln.stackalloc.0(i64 %unbounded)
  store i8 1, ptr %large
  ret void
}
