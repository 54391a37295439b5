; REQUIRES: x86_64
; RUN: kiln-opt -mcpu=haswell -width=8 -passes=vectorize %s | FileCheck %s

; One copy of %same serves all lanes, since those that miss its store never read it. They do read %missed, and %copied
; gets what was loaded from there. So there are 8192 bytes once, and twice for each lane.
; CHECK: width 8, scratch 139264
define void @kiln.item(i32 %x, i64 %j, i64 %k, i32 %value, ptr %results) {
entry:
  %same = alloca [2048 x i32]
  %missed = alloca [2048 x i32]
  %copied = alloca [2048 x i32]
  %isOut = icmp ugt i32 %x, 1000
  br i1 %isOut, label %exit, label %all
all:
  %same.j = getelementptr i32, ptr %same, i64 %j
  store i32 %value, ptr %same.j
  %missed.j = getelementptr i32, ptr %missed, i64 %j
  store i32 0, ptr %missed.j
  %isOdd = trunc i32 %x to i1
  br i1 %isOdd, label %some, label %read
some:
  store i32 %value, ptr %missed.j
  br label %read
read:
  %missed.k = getelementptr i32, ptr %missed, i64 %k
  %first = load i32, ptr %missed.k
  %copied.j = getelementptr i32, ptr %copied, i64 %j
  store i32 %first, ptr %copied.j
  %copied.k = getelementptr i32, ptr %copied, i64 %k
  %second = load i32, ptr %copied.k
  %same.k = getelementptr i32, ptr %same, i64 %k
  %third = load i32, ptr %same.k
  %sum = add i32 %second, %third
  %at = getelementptr i32, ptr %results, i32 %x
  store i32 %sum, ptr %at
  br label %exit
exit:
  ret void
}
