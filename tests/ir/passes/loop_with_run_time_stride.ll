; for (k = 0; k < n; k++) sum += a[k * n + j]
; RUN: kiln-opt -passes=hoist-checks %s | FileCheck %s --implicit-check-not='call void'
declare void @kiln.check(i1, i32, ...) memory(inaccessiblemem: readwrite)

; CHECK: @llvm.smul.with.overflow
; CHECK: br i1 {{.*}} !prof
; CHECK: call void {{.*}}@kiln.check
; CHECK: !llvm.loop [[CHECKED:![0-9]+]]
; CHECK: %row = mul nsw i32
; CHECK: %index = add nsw i32
; CHECK: %next = add nuw nsw i32
; CHECK: [[CHECKED]] = distinct
; CHECK: llvm.loop.unroll.disable
define void @kiln.item(i32 %j, ptr %a, i32 %length, i32 %n, ptr %out) {
entry:
  br label %loop
loop:
  %k = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %more, %loop ]
  %row = mul i32 %k, %n
  %index = add i32 %row, %j
  %ok = icmp ult i32 %index, %length
  call void (i1, i32, ...) @kiln.check(i1 %ok, i32 1)
  %wide = zext i32 %index to i64
  %at = getelementptr float, ptr %a, i64 %wide
  %value = load float, ptr %at
  %more = fadd float %sum, %value
  %next = add i32 %k, 1
  %again = icmp slt i32 %next, %n
  br i1 %again, label %loop, label %done
done:
  store float %more, ptr %out
  ret void
}
