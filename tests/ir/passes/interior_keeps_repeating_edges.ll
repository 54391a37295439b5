; A column that is computed from a flat index is zero once in each row, so no large box avoids that test.
; RUN: kiln-opt -passes=interior %s | FileCheck %s

; CHECK-LABEL: define void @kiln.interior(
; CHECK: or i1 false, %left
define void @kiln.item(i32 %i, i32 %width, ptr %out) {
  %row = sdiv i32 %i, %width
  %start = mul i32 %row, %width
  %column = sub i32 %i, %start
  %left = icmp eq i32 %column, 0
  %first = icmp eq i32 %i, 0
  %edge = or i1 %first, %left
  store i1 %edge, ptr %out
  ret void
}
