; REQUIRES: x86_64
; RUN: kiln-opt -mcpu=haswell -width=16 -passes=vectorize %s | FileCheck %s

; Green and blue of RGBA pixels are shifted out of words. The last load ends at the last blue.
; CHECK: load <32 x i8>
; CHECK: getelementptr i8, ptr {{%.*}}, i64 30
; CHECK: load <32 x i8>
; CHECK: lshr <16 x i32> {{%.*}}, splat (i32 8)
define void @kiln.item(i64 %x, ptr noalias %pixels, ptr noalias %out) {
  %green.at = getelementptr [4 x i8], ptr %pixels, i64 %x, i64 1
  %green = load i8, ptr %green.at
  %blue.at = getelementptr [4 x i8], ptr %pixels, i64 %x, i64 2
  %blue = load i8, ptr %blue.at
  %sum = add i8 %green, %blue
  %cell = getelementptr i8, ptr %out, i64 %x
  store i8 %sum, ptr %cell
  ret void
}
