; RUN: kiln-opt -passes=expand-integers,legalize-integers %s | FileCheck %s --implicit-check-not='{{ i128|i24|i8 %|srem|call.*@llvm}}'
; RUN: kiln-opt -passes=expand-integers,legalize-integers,instcombine %s | FileCheck %s --check-prefix=SAME

define void @kiln.item(i32 %x, i64 %a, i64 %b, ptr %out) {
  ; CHECK: sdiv i32 %x, 7
  %rest = srem i32 %x, 7
  store volatile i32 %rest, ptr %out

  ; CHECK: highProduct
  %pair = call {i64, i1} @llvm.umul.with.overflow.i64(i64 %a, i64 %b)
  %overflows = extractvalue {i64, i1} %pair, 1
  store volatile i1 %overflows, ptr %out

  ; An odd integer wraps and shifts as before.
  ; CHECK: and i32 {{.*}}, 16777215
  ; SAME: store volatile i32 -1,
  %odd = trunc i32 %x to i24
  %negative = or i24 %odd, -8388608
  %sign = ashr i24 %negative, 23
  %widened = sext i24 %sign to i32
  store volatile i32 %widened, ptr %out

  ; A half goes up and comes down again.
  ; SAME: store volatile i64 %a,
  %long = zext i64 %a to i128
  %up = shl i128 %long, 64
  %sum = add i128 %up, 5
  %down = lshr i128 %sum, 64
  %half = trunc i128 %down to i64
  store volatile i64 %half, ptr %out
  ret void
}
