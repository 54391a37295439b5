; RUN: kiln-opt -passes=glsl -group=20 -subgroup=64 %s | FileCheck %s --check-prefix=HARDWARE
; RUN: kiln-opt -passes=glsl -group=20 -subgroup=64 %s | validate-glsl.sh
; RUN: kiln-opt -passes=glsl -group=20 %s | FileCheck %s --check-prefix=SHARED --implicit-check-not=subgroup
; RUN: kiln-opt -passes=glsl -group=20 %s | validate-glsl.sh

; Eight subgroups lie in one of the hardware's.
; HARDWARE: void main()
; HARDWARE: subgroupLane()
; HARDWARE: subgroupShuffle(
; HARDWARE: ballotWord(

; Without those, an exchange that only some subgroups make needs a barrier that all items reach.
; SHARED:      void main()
; SHARED:      for (;;) {
; SHARED:      groupBarrier();
; SHARED:      groupBarrier();
; SHARED-NOT:  groupBarrier();
declare i32 @kiln.subgroup.shuffle(i32, i32) convergent
declare i32 @kiln.subgroup.ballot(i1) convergent

define void @kiln.item(i32 %x, ptr %a) convergent {
entry:
  %first = icmp ult i32 %x, 8
  br i1 %first, label %exchange, label %done
exchange:
  %word = call i32 @kiln.subgroup.shuffle(i32 %x, i32 3)
  %vote = icmp ult i32 %word, %x
  %votes = call i32 @kiln.subgroup.ballot(i1 %vote)
  store i32 %votes, ptr %a, align 4
  br label %done
done:
  ret void
}
