; A switch whose default throws becomes a check that some case matches.
; RUN: kiln-opt -passes=simplify-checks %s | FileCheck %s --implicit-check-not='i1 false'
declare void @kiln.check(i1, i32, ...) memory(inaccessiblemem: readwrite)

; CHECK: [[ONE:%.*]] = icmp eq i32 %i, 1
; CHECK: [[FIVE:%.*]] = icmp eq i32 %i, 5
; CHECK: [[OK:%.*]] = or i1 [[ONE]], [[FIVE]]
; CHECK: call void {{.*}}(i1 [[OK]], i32 3)
; CHECK: br i1 {{.*}}, label %one, label %join
define void @kiln.item(i32 %i, ptr %out) {
entry:
  switch i32 %i, label %throw [ i32 1, label %one
                                i32 5, label %join ]
one:
  br label %join
join:
  %value = phi i32 [ 10, %one ], [ 50, %entry ]
  store i32 %value, ptr %out
  ret void
throw:
  call void (i1, i32, ...) @kiln.check(i1 false, i32 3)
  ret void
}
