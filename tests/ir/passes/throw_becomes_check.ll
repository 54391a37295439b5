; Each branch to a throw becomes a check with the words of its own edge.
; RUN: kiln-opt -passes=simplify-checks %s | FileCheck %s --implicit-check-not='br i1' --implicit-check-not='i1 false'
declare void @kiln.check(i1, i32, ...) memory(inaccessiblemem: readwrite)

; CHECK: [[OK:%.*]] = xor i1 %negative, true
; CHECK: [[FIRST:%.*]] = zext i32 %i to i64
; CHECK: call void {{.*}}(i1 [[OK]], i32 3, i64 [[FIRST]])
; CHECK: [[SECOND:%.*]] = zext i32 %limit to i64
; CHECK: call void {{.*}}(i1 %small, i32 3, i64 [[SECOND]])
; CHECK: store
define void @kiln.item(i32 %i, i32 %limit, ptr %out) {
entry:
  %negative = icmp slt i32 %i, 0
  br i1 %negative, label %throw, label %next
next:
  %small = icmp slt i32 %i, %limit
  br i1 %small, label %work, label %throw
work:
  store i32 %i, ptr %out
  ret void
throw:
  %culprit = phi i32 [ %i, %entry ], [ %limit, %next ]
  %word = zext i32 %culprit to i64
  call void (i1, i32, ...) @kiln.check(i1 false, i32 3, i64 %word)
  ret void
}
