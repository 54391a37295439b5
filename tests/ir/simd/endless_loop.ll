; RUN: kiln-opt -width=4 -passes=vectorize %s | FileCheck %s

; The lanes in a loop that only a fault can end are not dropped when the others return.
; CHECK-DAG: ret i1 true
; CHECK-DAG: ret i1 false
define void @kiln.item(i32 %x, i32 %limit) {
entry:
  %small = icmp ult i32 %x, 2
  br i1 %small, label %done, label %loop
done:
  ret void
loop:
  %n = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %n, 1
  %ok = icmp ult i32 %next, %limit
  call void (i1, i32, ...) @kiln.check(i1 %ok, i32 9)
  br label %loop
}

declare void @kiln.check(i1, i32, ...)
