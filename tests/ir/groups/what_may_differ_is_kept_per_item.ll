; RUN: kiln-opt -group=16 -passes=split-at-barriers %s | FileCheck %s

; Items might read different values from memory that the kernel writes, and they meet in different iterations of the
; loop. Were either kept once, a check that one item passed could stand for another's access.
; CHECK-COUNT-2: @kiln.items{{.*}} = external global [64 x i8]
; CHECK-NOT: @kiln.items{{.*}} =

declare void @kiln.group.barrier() convergent nounwind

define void @kiln.item(i32 %x, ptr noalias readonly %constant, ptr %written) convergent {
entry:
  %same = load i32, ptr %constant
  %racy = load i32, ptr %written
  br label %loop

loop:
  %k = phi i32 [ 0, %entry ], [ %next, %latch ]
  %mine = icmp eq i32 %k, %x
  br i1 %mine, label %wait, label %latch

wait:
  call void @kiln.group.barrier()
  store i32 %racy, ptr %written
  br label %latch

latch:
  %next = add i32 %k, 1
  %again = icmp slt i32 %next, %same
  br i1 %again, label %loop, label %done

done:
  ret void
}
