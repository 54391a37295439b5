; A check goes if an earlier check or a branch that leads to it implies it, and only then.
; RUN: kiln-opt -passes=simplify-checks %s | FileCheck %s --implicit-check-not='call void'
declare void @kiln.check(i1, i32, ...) memory(inaccessiblemem: readwrite)

; CHECK: call void {{.*}}(i1 %below8, i32 2)
; CHECK: call void {{.*}}(i1 %below7, i32 5)
; CHECK: call void {{.*}}(i1 %inside, i32 7)
define void @kiln.item(i32 %i, i32 %length) {
entry:
  %below7 = icmp ult i32 %i, 7
  %below8 = icmp ult i32 %i, 8
  %below9 = icmp ult i32 %i, 9
  %inside = icmp ult i32 %i, %length
  call void (i1, i32, ...) @kiln.check(i1 true, i32 1)
  call void (i1, i32, ...) @kiln.check(i1 %below8, i32 2)
  call void (i1, i32, ...) @kiln.check(i1 %below8, i32 3)
  call void (i1, i32, ...) @kiln.check(i1 %below9, i32 4)
  call void (i1, i32, ...) @kiln.check(i1 %below7, i32 5)
  br i1 %inside, label %then, label %join
then:
  call void (i1, i32, ...) @kiln.check(i1 %inside, i32 6)
  br label %join
join:
  call void (i1, i32, ...) @kiln.check(i1 %inside, i32 7)
  ret void
}
