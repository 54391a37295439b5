; REQUIRES: x86_64
; RUN: kiln-opt -mcpu=znver3 -width=8 -passes=vectorize %s | FileCheck %s

; Each pass of the outer loop reads the same row, so only the first gathers it.
; CHECK:     width 8, scratch 4160
; CHECK:     %cache = getelementptr inbounds i8, ptr %scratch
; CHECK:     br i1 {{.*}}, !prof
; CHECK-NOT: br
; CHECK:     load <8 x float>
define void @kiln.item(i64 %x, i64 %dims, i64 %passes, ptr noalias %points, ptr noalias %out) {
entry:
  %row = mul i64 %x, %dims
  br label %outer
outer:
  %pass = phi i64 [ 0, %entry ], [ %pass.next, %latch ]
  %before = phi float [ 0.0, %entry ], [ %total, %latch ]
  br label %inner
inner:
  %d = phi i64 [ 0, %outer ], [ %d.next, %inner ]
  %sum = phi float [ %before, %outer ], [ %total, %inner ]
  %index = add i64 %row, %d
  %at = getelementptr float, ptr %points, i64 %index
  %value = load float, ptr %at
  %total = fadd float %sum, %value
  %d.next = add i64 %d, 1
  %more = icmp slt i64 %d.next, %dims
  br i1 %more, label %inner, label %latch
latch:
  %pass.next = add i64 %pass, 1
  %again = icmp slt i64 %pass.next, %passes
  br i1 %again, label %outer, label %done
done:
  %cell = getelementptr float, ptr %out, i64 %x
  store float %total, ptr %cell
  ret void
}
