; REQUIRES: x86_64
; RUN: kiln-opt -mcpu=znver4 -width=16 -passes=vectorize %s | FileCheck %s

; Both fields are summed alike, so the loop works on them as they lie in memory. They are taken apart after it.
; CHECK: [[SUM:%.*]] = phi <32 x float>
; CHECK: [[PAIRS:%.*]] = load <32 x float>
; CHECK: [[NEXT:%.*]] = fadd <32 x float> [[SUM]], [[PAIRS]]
; CHECK: br i1
; CHECK-COUNT-2: shufflevector <32 x float>
; CHECK: fmul <16 x float>
define void @kiln.item(i64 %x, ptr noalias %pairs, ptr noalias %out, i64 %count) {
entry:
  br label %loop
loop:
  %k = phi i64 [ 0, %entry ], [ %k.next, %loop ]
  %re.sum = phi float [ 0.0, %entry ], [ %re.next, %loop ]
  %im.sum = phi float [ 1.0, %entry ], [ %im.next, %loop ]
  %i = add i64 %x, %k
  %re.at = getelementptr [2 x float], ptr %pairs, i64 %i, i64 0
  %re = load float, ptr %re.at
  %im.at = getelementptr [2 x float], ptr %pairs, i64 %i, i64 1
  %im = load float, ptr %im.at
  %re.next = fadd float %re.sum, %re
  %im.next = fadd float %im.sum, %im
  %k.next = add i64 %k, 1
  %more = icmp ult i64 %k.next, %count
  br i1 %more, label %loop, label %done
done:
  %product = fmul float %re.next, %im.next
  %cell = getelementptr float, ptr %out, i64 %x
  store float %product, ptr %cell
  ret void
}
