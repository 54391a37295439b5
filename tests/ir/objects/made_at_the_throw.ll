; An object that only a throw hands to the host is made there, with the values that its fields then have.
; RUN: kiln-opt -passes=simplify-program %s | FileCheck %s

; CHECK-LABEL: @kiln.item(
; CHECK-NOT: @kiln.new
; CHECK: throw:
; CHECK-NEXT: [[OBJECT:%.*]] = call i64 @kiln.new.1()
; CHECK-NEXT: [[FIELD:%.*]] = call ptr @kiln.field.1(i64 [[OBJECT]])
; CHECK-NEXT: store i64 %x, ptr [[FIELD]]
; CHECK-NEXT: @kiln.check(i1 false, i32 2, i64 [[OBJECT]])
define i64 @kiln.item(i64 %x, i1 %bad) {
entry:
  %object = call i64 @kiln.new.1()
  %field = call ptr @kiln.field.1(i64 %object)
  store i64 %x, ptr %field
  br i1 %bad, label %throw, label %done
throw:
  call void (i1, i32, ...) @kiln.check(i1 false, i32 2, i64 %object)
  unreachable
done:
  %value = load i64, ptr %field
  ret i64 %value
}

declare i64 @kiln.new.1() memory(inaccessiblemem: readwrite) nounwind willreturn
declare ptr @kiln.field.1(i64) memory(none) nounwind speculatable willreturn
declare void @kiln.check(i1, i32, ...) memory(inaccessiblemem: readwrite)
