; RUN: kiln-opt -passes=lay-out-shared-memory,instsimplify %s | FileCheck %s

; CHECK: ; 448 fixed bytes
; CHECK: @kiln.shared.0 = external global [400 x i8], align 16
; CHECK: @kiln.shared.400 = external global [48 x i8], align 16
; CHECK: loop:
; CHECK-DAG: phi ptr [ @kiln.shared.0, %entry ]
; CHECK-DAG: phi ptr [ @kiln.shared.400, %entry ]
; CHECK-DAG: phi i32 [ 100, %entry ]
; CHECK-DAG: phi i32 [ 9, %entry ]
; CHECK-NOT: call

declare i32 @kiln.newshared.4(i32) convergent
declare ptr @kiln.shareddata.4(i32) memory(none)
declare i32 @kiln.sharedlength.4(i32) memory(none)

define void @kiln.item(i32 %x) convergent {
entry:
  %large = call i32 @kiln.newshared.4(i32 100)
  %small = call i32 @kiln.newshared.4(i32 9)
  br label %loop

loop:
  %from = phi i32 [ %large, %entry ], [ %to, %loop ]
  %to = phi i32 [ %small, %entry ], [ %from, %loop ]
  %data = call ptr @kiln.shareddata.4(i32 %from)
  %length = call i32 @kiln.sharedlength.4(i32 %from)
  store i32 %length, ptr %data
  br label %loop
}
