; The interior is for launches in which the array behind a span exists.
; RUN: kiln-opt -passes=interior,simplifycfg %s | FileCheck %s

; CHECK-LABEL: define void @kiln.interior(
; CHECK-NOT: null
; CHECK: store i8 1, ptr %start
; CHECK-LABEL: define i1 @kiln.interior.guard(
; CHECK: icmp ne i64 {{.*}}, 0
define void @kiln.item(i32 %i, i64 %array, ptr %elements) {
entry:
  %isNull = icmp eq i64 %array, 0
  br i1 %isNull, label %empty, label %slice
empty:
  br label %join
slice:
  %start = getelementptr i8, ptr %elements, i32 %i
  br label %join
join:
  %span = phi ptr [ null, %empty ], [ %start, %slice ]
  store i8 1, ptr %span
  ret void
}
