; REQUIRES: x86_64
; RUN: kiln-opt -mcpu=haswell -width=8 -passes=vectorize,adce %s | FileCheck %s
; RUN: kiln-opt -mcpu=haswell -width=16 -passes=vectorize,adce,legalize-masks,split-vectors %s | FileCheck %s --check-prefix=LOWERED

; The loop goes round while a lane is live. What it carries needs no blend, and the lanes count their trips.
; CHECK:     [[LIVE:%.*]] = phi <8 x i1> [ splat (i1 true)
; CHECK:     [[Z:%.*]] = phi <8 x float> [ zeroinitializer, {{.*}} ], [ %z.next,
; CHECK:     %z.next = fadd <8 x float>
; CHECK:     select <8 x i1> [[LIVE]], <8 x i32> splat (i32 1), <8 x i32> zeroinitializer
; CHECK:     icmp ne i8
; CHECK-NOT: masked
; CHECK:     store <8 x i32>

; Masks cross blocks as integers, and each register does its multiplication and addition in turn.
; LOWERED-NOT: phi <{{.*}} x i1>
; LOWERED:     fmul <8 x float>
; LOWERED:     fadd <8 x float>
; LOWERED:     fmul <8 x float>
; LOWERED:     fadd <8 x float>
; LOWERED:     icmp ne i8
define void @kiln.item(i32 %x, ptr %out) {
entry:
  %c = sitofp i32 %x to float
  br label %loop
loop:
  %n = phi i32 [ 0, %entry ], [ %n.next, %loop ]
  %z = phi float [ 0.0, %entry ], [ %z.next, %loop ]
  %square = fmul float %z, %z
  %z.next = fadd float %square, %c
  %n.next = add i32 %n, 1
  %inside = fcmp ole float %z.next, 4.0
  br i1 %inside, label %loop, label %done
done:
  %i = zext i32 %x to i64
  %cell = getelementptr i32, ptr %out, i64 %i
  store i32 %n.next, ptr %cell
  ret void
}
