; REQUIRES: x86_64
; RUN: kiln-opt -mcpu=znver4 -passes=vectorize %s | FileCheck %s

; A running sum in place: each lane loads and stores four elements of its row at once.
; CHECK: width 16,
; CHECK: call void @llvm.prefetch
; CHECK-COUNT-16: load <4 x float>
; CHECK-COUNT-16: store <4 x float>
define void @kiln.item(i64 %x, ptr noalias %rows, i64 %n) {
entry:
  %start = mul i64 %x, %n
  br label %loop
loop:
  %k = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %total, %loop ]
  %index = add i64 %start, %k
  %at = getelementptr float, ptr %rows, i64 %index
  %value = load float, ptr %at
  %root = call float @llvm.sqrt.f32(float %value)
  %total = fadd float %sum, %root
  store float %total, ptr %at
  %next = add nuw nsw i64 %k, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
