; for (j = starts[row]; j < starts[row + 1]; j++) ... vector[columns[j]]
; The check of j moves in front of the loop. That of the loaded column cannot.
; RUN: kiln-opt -passes=hoist-checks %s | FileCheck %s --implicit-check-not='call void'
declare void @kiln.check(i1, i32, ...) memory(inaccessiblemem: readwrite)

; CHECK: loop.checked:
; CHECK: call void {{.*}}, i32 1)
; CHECK: call void {{.*}}, i32 2)
; CHECK: {{^}}loop:
; CHECK: call void {{.*}}, i32 2)
define void @kiln.item(i32 %row, ptr %starts, ptr %columns, i32 %count, i32 %length) {
entry:
  %first = getelementptr i32, ptr %starts, i32 %row
  %second = getelementptr i32, ptr %first, i32 1
  %begin = load i32, ptr %first
  %end = load i32, ptr %second
  br label %loop
loop:
  %j = phi i32 [ %begin, %entry ], [ %next, %loop ]
  %inside = icmp ult i32 %j, %count
  call void (i1, i32, ...) @kiln.check(i1 %inside, i32 1)
  %at = getelementptr i32, ptr %columns, i32 %j
  %column = load i32, ptr %at
  %valid = icmp ult i32 %column, %length
  call void (i1, i32, ...) @kiln.check(i1 %valid, i32 2)
  %next = add i32 %j, 1
  %again = icmp slt i32 %next, %end
  br i1 %again, label %loop, label %done
done:
  ret void
}
