; A call on a captured object has cases for the captured classes only, and the launch still sees its class.
; RUN: kiln-opt -passes=simplify-program -captured=2 %s | FileCheck %s --check-prefix=ONE
; RUN: kiln-opt -passes=simplify-program -captured=1,2 %s | FileCheck %s --check-prefix=TWO --implicit-check-not=333
; RUN: kiln-opt -passes=simplify-program %s | FileCheck %s --check-prefix=NONE

; ONE: call i32 @kiln.class.0
; ONE: @kiln.check(i1 %{{.*}}, i32 0)
; ONE-NEXT: ret i32 21
; ONE-NOT: define

; TWO: define internal i32 [[RECURSIVE:@[a-z.0-9]+]](
; TWO: call i32 [[RECURSIVE]](
; TWO-NOT: define

; NONE: [[RESULT:%.*]] = call i32 @dispatch{{.*}}(i32 %class, i64 0)
; NONE-NEXT: ret i32 [[RESULT]]
define i32 @kiln.item() {
  %object = call i64 @kiln.target.0()
  %class = call i32 @kiln.class.0(i64 %object)
  %result = call i32 @dispatch(i32 %class, i64 %object)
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
declare i64 @kiln.target.0() #1

attributes #0 = { memory(inaccessiblemem: readwrite) nounwind willreturn }
attributes #1 = { memory(none) nounwind speculatable willreturn }
