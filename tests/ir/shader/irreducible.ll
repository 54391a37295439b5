; RUN: kiln-opt -passes=opencl %s | FileCheck %s --implicit-check-not=goto
; RUN: kiln-opt -passes=glsl %s | validate-glsl.sh

; A cycle with two entries becomes one loop, and neither half is copied.

; CHECK:      for (;;) {
; CHECK-DAG:  volatile_u32({{.*}}) = 11u;
; CHECK-DAG:  volatile_u32({{.*}}) = 22u;
; CHECK-NOT:  {{= 11u|= 22u|for }}
define void @kiln.item(i32 %x, ptr %a) {
entry:
  %odd = trunc i32 %x to i1
  br i1 %odd, label %first, label %second
first:
  store volatile i32 11, ptr %a, align 4
  br label %second
second:
  store volatile i32 22, ptr %a, align 4
  %v = load volatile i32, ptr %a, align 4
  %again = icmp eq i32 %v, %x
  br i1 %again, label %first, label %done
done:
  ret void
}
