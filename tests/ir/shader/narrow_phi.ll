; RUN: kiln-opt -passes=legalize-integers %s | FileCheck %s

; A comparison is rewritten before the phi that it reads has its operands.
; CHECK: [[FLAG:%.*]] = phi i32
; CHECK: icmp eq i32 [[FLAG]], 0
define void @kiln.item(i32 %x, i1 %which, ptr %out) {
entry:
  %byte = trunc i32 %x to i8
  br i1 %which, label %other, label %join
other:
  br label %join
join:
  %flag = phi i8 [ %byte, %entry ], [ 1, %other ]
  %clear = icmp eq i8 %flag, 0
  store volatile i1 %clear, ptr %out
  ret void
}
