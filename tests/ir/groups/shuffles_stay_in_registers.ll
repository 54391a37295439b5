; RUN: kiln-opt -width=8 -passes=vectorize %s | FileCheck %s

; CHECK: call <8 x i32> @kiln.permute.8(
; CHECK: extractelement <8 x i32> %partner, i32 3
; CHECK: bitcast <8 x i1> {{.*}} to i8
; CHECK-NOT: call {{.*}}@kiln.subgroup

declare i32 @kiln.subgroup.shuffle(i32, i32) convergent nounwind memory(inaccessiblemem: readwrite)
declare i32 @kiln.subgroup.ballot(i1) convergent nounwind memory(inaccessiblemem: readwrite)
declare void @kiln.subgroup.barrier() convergent nounwind

define void @kiln.item(i32 %x, ptr %values) convergent {
  %address = getelementptr i32, ptr %values, i32 %x
  %value = load i32, ptr %address
  %lane = xor i32 %x, 1
  %partner = call i32 @kiln.subgroup.shuffle(i32 %value, i32 %lane)
  %fourth = call i32 @kiln.subgroup.shuffle(i32 %partner, i32 3)
  %vote = icmp slt i32 %value, %fourth
  %votes = call i32 @kiln.subgroup.ballot(i1 %vote)
  call void @kiln.subgroup.barrier()
  store i32 %votes, ptr %address
  ret void
}
