; REQUIRES: x86_64
; RUN: kiln-opt -mcpu=znver3 -passes=vectorize %s | FileCheck %s

; Rows of uneven length that do little but gather are faster one at a time.
; CHECK: width 1,
define void @kiln.item(i64 %x, ptr %starts, ptr %columns, ptr %vector, ptr %out) {
entry:
  %start.at = getelementptr i64, ptr %starts, i64 %x
  %start = load i64, ptr %start.at
  %end.at = getelementptr i64, ptr %start.at, i64 1
  %end = load i64, ptr %end.at
  br label %loop
loop:
  %j = phi i64 [ %start, %entry ], [ %next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %total, %loop ]
  %column.at = getelementptr i64, ptr %columns, i64 %j
  %column = load i64, ptr %column.at
  %value.at = getelementptr float, ptr %vector, i64 %column
  %value = load float, ptr %value.at
  %total = fadd float %sum, %value
  %next = add i64 %j, 1
  %more = icmp slt i64 %next, %end
  br i1 %more, label %loop, label %done
done:
  %cell = getelementptr float, ptr %out, i64 %x
  store float %total, ptr %cell
  ret void
}
