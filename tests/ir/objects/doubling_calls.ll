; A call tree that doubles at each of 40 levels stays small, needs no stack, and takes the right way through.
; The lines that begin with ";LEVEL" are repeated for each level, with THIS and NEXT replaced.
; RUN: module() { cat %s; for i in $(seq 0 39); do sed -n "s/THIS/$i/g; s/NEXT/$((i + 1))/g; s/^;LEVEL //p" %s; done; }; module | kiln-opt -passes=simplify-program,flatten-calls | { code=$(cat); test "$(wc -l <<<"$code")" -lt 100000 && ! grep -q alloca <<<"$code" && lli -O0 -entry-function=kiln.item <<<"$code"; } | FileCheck %s

; CHECK: 1250999896491
@format = private constant [6 x i8] c"%lld\0A\00"

; Each level passes one bit of the number to the result.
define i32 @kiln.item() {
  %number = call i64 @atoll(ptr @digits)
  %result = call i64 @level0(i64 %number)
  call i32 (ptr, ...) @printf(ptr @format, i64 %result)
  ret i32 0
}

@digits = private constant [14 x i8] c"1250999896491\00"

define internal i64 @level40(i64 %n) {
  ret i64 %n
}

;LEVEL define internal i64 @levelTHIS(i64 %n) {
;LEVEL   %isOdd = trunc i64 %n to i1
;LEVEL   br i1 %isOdd, label %odd, label %even
;LEVEL odd:
;LEVEL   %upper = lshr i64 %n, 1
;LEVEL   %a = call i64 @levelNEXT(i64 %upper)
;LEVEL   %shifted = shl i64 %a, 1
;LEVEL   %oddResult = or i64 %shifted, 1
;LEVEL   ret i64 %oddResult
;LEVEL even:
;LEVEL   %half = sdiv i64 %n, 2
;LEVEL   %b = call i64 @levelNEXT(i64 %half)
;LEVEL   %evenResult = mul i64 %b, 2
;LEVEL   ret i64 %evenResult
;LEVEL }

declare i64 @atoll(ptr)
declare i32 @printf(ptr, ...)
