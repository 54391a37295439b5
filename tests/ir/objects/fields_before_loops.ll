; A field that a loop reads on some paths is read before it, unless the loop writes it, it lies far into the object,
; or the object itself was read early and may be rubbish.
; RUN: kiln-opt -passes=hoist-field-loads %s | FileCheck %s

; CHECK: entry:
; CHECK: %link = load
; CHECK: loop:
; CHECK: %written = load
; CHECK: %far = load
; CHECK: %behind = load
define void @kiln.item(i64 %object, i1 %wanted, i1 %more, ptr noalias %heap) {
entry:
  br label %loop
loop:
  br i1 %wanted, label %read, label %next
read:
  %offset = and i64 %object, 2147483640
  %start = getelementptr i8, ptr %heap, i64 %offset
  %linkField = getelementptr i8, ptr %start, i64 8
  %link = load i64, ptr %linkField, !tbaa !1
  %writtenField = getelementptr i8, ptr %start, i64 16
  %written = load i32, ptr %writtenField
  %farField = getelementptr i8, ptr %start, i64 2048
  %far = load i64, ptr %farField, !tbaa !1
  %linkOffset = and i64 %link, 2147483640
  %linked = getelementptr i8, ptr %heap, i64 %linkOffset
  %behind = load i64, ptr %linked, !tbaa !1
  store i32 0, ptr %writtenField, !tbaa !3
  br label %next
next:
  br i1 %more, label %loop, label %done
done:
  ret void
}

!0 = !{!"heap"}
!1 = !{!2, !2, i64 0}
!2 = !{!"references", !0, i64 0}
!3 = !{!4, !4, i64 0}
!4 = !{!"numbers", !0, i64 0}
