; RUN: kiln-opt -passes=opencl -group=64 %s | FileCheck %s --implicit-check-not=return
; RUN: kiln-opt -passes=glsl -group=64 %s | validate-glsl.sh

; An item that fails comes to the barrier all the same, and the loop keeps its shape.

; CHECK:      kernel void
; CHECK:      groupBarrier();
; CHECK:      for (;;) {
; CHECK:          if (
; CHECK-DAG:        coherent_u32(
; CHECK-DAG:        [[STAMP:shared[0-9]]][0u] =
; CHECK:          {{^      [}]$}}
; CHECK-NEXT:     groupBarrier();
; CHECK:          [[STAMP]][0u]
; CHECK:          break;
; CHECK:      groupBarrier();
; CHECK-NOT:  groupBarrier();
declare void @kiln.check(i1, i32, ...)
declare void @kiln.group.barrier() convergent

define void @kiln.item(i32 %x, ptr %a, i32 %n) convergent {
entry:
  %own = getelementptr i32, ptr %a, i32 %x
  br label %loop
loop:
  %k = phi i32 [0, %entry], [%next, %loop]
  %ok = icmp ne i32 %k, %x
  call void (i1, i32, ...) @kiln.check(i1 %ok, i32 7)
  store i32 %k, ptr %own, align 4
  call void @kiln.group.barrier()
  %next = add i32 %k, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
