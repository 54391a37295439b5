; RUN: kiln-opt -passes=opencl %s | FileCheck %s --implicit-check-not=go0
; RUN: kiln-opt -passes=glsl %s | validate-glsl.sh

; Flow that was written with ifs and loops is printed with them, and needs no flag.

; CHECK:      for (;;) {
; CHECK:        if ({{.*}}) {
; CHECK:          plain_f32({{.*}}) =
; CHECK:        } else {
; CHECK:          f32 {{.*}} = gradualAdd_f32(
; CHECK:        }
; CHECK:        break;
; CHECK:      plain_f32({{.*}}) =
define void @kiln.item(i32 %x, ptr %a, i32 %n) {
entry:
  br label %loop
loop:
  %k = phi i32 [0, %entry], [%next, %latch]
  %sum = phi float [0.0, %entry], [%merged, %latch]
  %at = getelementptr float, ptr %a, i32 %k
  %v = load float, ptr %at, align 4
  %negative = fcmp olt float %v, 0.0
  br i1 %negative, label %clear, label %add
clear:
  store float 0.0, ptr %at, align 4
  br label %latch
add:
  %added = fadd float %sum, %v
  store float %added, ptr %a, align 4
  br label %latch
latch:
  %merged = phi float [%sum, %clear], [%added, %add]
  %next = add i32 %k, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  %own = getelementptr float, ptr %a, i32 %x
  store float %merged, ptr %own, align 4
  ret void
}
