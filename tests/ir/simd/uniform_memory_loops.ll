; REQUIRES: x86_64
; RUN: kiln-opt -mcpu=haswell -width=8 -passes=vectorize %s | FileCheck %s

; Both ways from %choose lead to the store, but the lanes get there at different times. So each needs its own copy.
; CHECK: width 8, scratch 65536
define void @kiln.item(i32 %x, i64 %j, ptr %results) {
entry:
  %counts = alloca [2048 x i32]
  %count.j = getelementptr i32, ptr %counts, i64 %j
  store i32 0, ptr %count.j
  br label %outer
outer:
  br label %inner
inner:
  %before = load i32, ptr %count.j
  %count = add i32 %before, 1
  store i32 %count, ptr %count.j
  %goesOn = icmp ult i32 %count, 9
  br i1 %goesOn, label %choose, label %exit
choose:
  %stays = icmp ult i32 %count, %x
  br i1 %stays, label %inner, label %outer
exit:
  %at = getelementptr i32, ptr %results, i32 %x
  store i32 %count, ptr %at
  ret void
}
