; RUN: kiln-opt -passes=glsl %s | FileCheck %s
; RUN: kiln-opt -passes=glsl %s | validate-glsl.sh

; A device that promises nothing gets the library's division, once, and its sine. Fast arithmetic is the device's.

; CHECK:     routine f32 exactQuotient32(
; CHECK-NOT: routine f32 exactQuotient32(
; CHECK:     routine f64 sin_f64(
; CHECK:     void main()
; CHECK:     exactQuotient32(
; CHECK:     exactQuotient32(
; CHECK:     {{^ *}}f32 {{.*}} / {{.*}};
; CHECK:     sin_f64(
declare double @kiln.math.sin.f64(double)

define void @kiln.item(i32 %x, float %a, float %b, ptr %out) {
  %first = fdiv float %a, %b
  %second = fdiv float %b, %first
  %rough = fdiv afn contract float %a, %second
  %wide = fpext float %rough to double
  %sine = call double @kiln.math.sin.f64(double %wide)
  store double %sine, ptr %out, align 8
  ret void
}
