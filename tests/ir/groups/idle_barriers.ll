; RUN: kiln-opt -passes=drop-idle-barriers %s | FileCheck %s

; CHECK-LABEL: entry:
; CHECK-NOT: call
; The next iteration's first barrier still waits for the load.
; CHECK-LABEL: loop:
; CHECK-NEXT: call void @kiln.group.barrier
; CHECK-NEXT: store
; CHECK-NEXT: call void @kiln.group.barrier
; CHECK-NEXT: load

@kiln.shared.0 = external global [16 x i8]

declare void @kiln.group.barrier() convergent nounwind

define void @kiln.item(i32 %x, ptr noalias readonly %input) convergent {
entry:
  %value = load i32, ptr %input
  call void @kiln.group.barrier()
  br label %loop

loop:
  call void @kiln.group.barrier()
  store i32 %value, ptr @kiln.shared.0
  call void @kiln.group.barrier()
  call void @kiln.group.barrier()
  %again = load i1, ptr @kiln.shared.0
  br i1 %again, label %loop, label %done

done:
  ret void
}
