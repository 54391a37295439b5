; RUN: kiln-opt -passes=glsl %s | FileCheck %s
; RUN: kiln-opt -passes=glsl %s | validate-glsl.sh

; Each check is a break and nests nothing, and all share one report.

; CHECK:      for (;;) {
; CHECK:      {{^}}      if ({{.*}}) {
; CHECK:      = 7u;
; CHECK:      break;
; CHECK:      {{^}}      if ({{.*}}) {
; CHECK:      = 8u;
; CHECK:      break;
; CHECK:      atomicExchange32(
; CHECK-NOT:  atomicExchange32(
declare void @kiln.check(i1, i32, ...)

define void @kiln.item(i32 %x, ptr %a, i32 %length) {
  %ok = icmp ult i32 %x, %length
  call void (i1, i32, ...) @kiln.check(i1 %ok, i32 7)
  %own = getelementptr i32, ptr %a, i32 %x
  %index = load i32, ptr %own, align 4
  %wide = zext i32 %index to i64
  %inside = icmp ult i32 %index, %length
  call void (i1, i32, ...) @kiln.check(i1 %inside, i32 8, i64 %wide)
  %other = getelementptr i32, ptr %a, i64 %wide
  store i32 1, ptr %other, align 4
  ret void
}
