; Each layer of a chain is resolved once the one around it has been dissolved, even if both have one class.
; RUN: kiln-opt -passes=simplify-program %s | FileCheck %s

; CHECK-LABEL: define {{.*}}@kiln.item(
; CHECK-NEXT: ret i32 84
; CHECK-NOT: define
define i32 @kiln.item() {
  %leaf = call i64 @kiln.new.2()
  %middle = call i64 @kiln.new.1()
  %middleField = call ptr @kiln.field.1(i64 %middle)
  store i64 %leaf, ptr %middleField
  %outer = call i64 @kiln.new.1()
  %outerField = call ptr @kiln.field.1(i64 %outer)
  store i64 %middle, ptr %outerField
  %class = call i32 @kiln.class.0(i64 %outer)
  %result = call i32 @dispatch(i32 %class, i64 %outer)
  ret i32 %result
}

declare i64 @kiln.new.1() #0
declare i64 @kiln.new.2() #0
declare ptr @kiln.field.1(i64) #1
declare ptr @kiln.field.2(i64) #1
declare void @kiln.check(i1, i32, ...) memory(inaccessiblemem: readwrite)

; Class 1 doubles what the object in its field gives, and the others give constants.
define internal i32 @dispatch(i32 %class, i64 %this) noinline "kiln-dispatcher" {
  switch i32 %class, label %unknown [ i32 1, label %twice
                                      i32 2, label %leaf
                                      i32 3, label %other ]
unknown:
  call void (i1, i32, ...) @kiln.check(i1 false, i32 0)
  unreachable
twice:
  %doubled = call i32 @twice(i64 %this)
  ret i32 %doubled
leaf:
  ret i32 21
other:
  ret i32 333
}

define internal i32 @twice(i64 %this) {
  %field = call ptr @kiln.field.1(i64 %this)
  %inner = load i64, ptr %field
  %class = call i32 @kiln.class.0(i64 %inner)
  %value = call i32 @dispatch(i32 %class, i64 %inner)
  %doubled = mul i32 %value, 2
  ret i32 %doubled
}

declare i32 @kiln.class.0(i64) #1

attributes #0 = { memory(inaccessiblemem: readwrite) nounwind willreturn }
attributes #1 = { memory(none) nounwind speculatable willreturn }
