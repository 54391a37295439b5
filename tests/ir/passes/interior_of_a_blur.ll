; for (d = -radius; d <= radius; d++) sum += weights[tap++] * image[min(max(x + d, 0), last)]
; RUN: kiln-opt -passes=interior,adce %s | FileCheck %s
declare void @kiln.check(i1, i32, ...) memory(inaccessiblemem: readwrite)

; CHECK-LABEL: define void @kiln.interior(
; CHECK-NOT: call
; CHECK: %near = add nsw i32 %x, %d
; CHECK-NOT: call
; CHECK: getelementptr float, ptr %image, i32 %near
; CHECK-NOT: call
; CHECK-LABEL: define i1 @kiln.interior.guard(
; CHECK-NOT: {{load|br |@kiln.check}}
; CHECK: ret i1 %
define void @kiln.item(i32 %x, ptr %image, i32 %length, i32 %taps, i32 %radius, i32 %last) {
entry:
  %first = sub i32 0, %radius
  br label %loop
loop:
  %d = phi i32 [ %first, %entry ], [ %next, %loop ]
  %tap = phi i32 [ 0, %entry ], [ %nextTap, %loop ]
  %weighted = icmp ult i32 %tap, %taps
  call void (i1, i32, ...) @kiln.check(i1 %weighted, i32 1)
  %near = add i32 %x, %d
  %raised = call i32 @llvm.smax.i32(i32 %near, i32 0)
  %clamped = call i32 @llvm.smin.i32(i32 %raised, i32 %last)
  %inside = icmp ult i32 %clamped, %length
  call void (i1, i32, ...) @kiln.check(i1 %inside, i32 2)
  %at = getelementptr float, ptr %image, i32 %clamped
  store float 1.0, ptr %at
  %nextTap = add i32 %tap, 1
  %next = add i32 %d, 1
  %again = icmp sle i32 %next, %radius
  br i1 %again, label %loop, label %done
done:
  ret void
}
