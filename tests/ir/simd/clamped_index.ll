; REQUIRES: x86_64
; RUN: kiln-opt -mcpu=znver3 -width=8 -passes=vectorize %s | FileCheck %s

; Away from the edge, which a scalar test tells, a clamped index is consecutive. At the edge a loop takes each lane.
; CHECK-NOT: call <8 x i32>
; CHECK:     icmp sle i32 {{%.*}}, %last
; CHECK:     load <8 x float>
; CHECK:     %pending = phi i8
; CHECK:     load float
define void @kiln.item(i32 %x, i32 %dx, i32 %last, ptr %in, ptr %out) {
  %shifted = add i32 %x, %dx
  %clamped = call i32 @llvm.smin.i32(i32 %shifted, i32 %last)
  %j = sext i32 %clamped to i64
  %source = getelementptr float, ptr %in, i64 %j
  %value = load float, ptr %source
  %i = zext i32 %x to i64
  %target = getelementptr float, ptr %out, i64 %i
  store float %value, ptr %target
  ret void
}
