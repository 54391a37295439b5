; RUN: kiln-opt -group=64 -passes=split-at-barriers,early-cse,instsimplify,simplifycfg %s | FileCheck %s

; One array holds the sum in all its phis. The counter is kept once, and the index is computed again.
; CHECK: @kiln.items = external global [256 x i8]
; CHECK-NOT: @kiln.items.

; CHECK-LABEL: define void @kiln.region.0(
; CHECK: store float 0.000000e+00
; CHECK-LABEL: define void @kiln.region.1(
; CHECK: getelementptr inbounds float, ptr @kiln.items
; CHECK-NOT: load i32
; CHECK: fadd
; CHECK-DAG: store i32 %next
; CHECK-DAG: store float %more
; CHECK-NOT: call

declare i32 @kiln.group.local.0() memory(none) nounwind willreturn speculatable
declare void @kiln.group.barrier() convergent nounwind

define void @kiln.item(i32 %x, ptr noalias readonly %input, ptr %output, i32 %tiles) convergent {
entry:
  %local = call i32 @kiln.group.local.0()
  br label %tile

tile:
  %t = phi i32 [ 0, %entry ], [ %next, %tile ]
  %sum = phi float [ 0.0, %entry ], [ %more, %tile ]
  %first = shl i32 %t, 6
  %index = add i32 %first, %local
  call void @kiln.group.barrier()
  %from = getelementptr float, ptr %input, i32 %index
  %value = load float, ptr %from
  %more = fadd float %sum, %value
  %next = add i32 %t, 1
  %again = icmp slt i32 %next, %tiles
  br i1 %again, label %tile, label %done

done:
  %to = getelementptr float, ptr %output, i32 %x
  store float %more, ptr %to
  ret void
}
