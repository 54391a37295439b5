; RUN: kiln-opt -passes=glsl -small-arrays %s | FileCheck %s
; RUN: kiln-opt -passes=glsl -small-arrays %s | validate-glsl.sh
; RUN: kiln-opt -passes=glsl %s | FileCheck %s --check-prefix=WIDE

; An offset is scaled in 32 bits, and a field's constant stays outside. A pointer that may lead to two regions is kept.

; CHECK: void main
; CHECK: u64(v{{[0-9]+}} << 3u)) + 4ul
; CHECK: choose(
; CHECK: u64(v{{[0-9]+}}) * 4ul
; WIDE-NOT: << 3u
define void @kiln.item(i32 %x, ptr %pairs, ptr %even, ptr %odd) {
  %index = zext nneg i32 %x to i64
  %pair = getelementptr inbounds nuw [8 x i8], ptr %pairs, i64 %index
  %second = getelementptr inbounds nuw i8, ptr %pair, i64 4
  %value = load i32, ptr %second
  %isOdd = trunc i32 %value to i1
  %chosen = select i1 %isOdd, ptr %odd, ptr %even
  %place = getelementptr inbounds nuw [4 x i8], ptr %chosen, i64 %index
  store i32 %value, ptr %place
  ret void
}
