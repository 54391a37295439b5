; Two calls are resolved in one round, the second on what the first returns, which has escaped.
; RUN: kiln-opt -passes=simplify-program -captured=1 %s | FileCheck %s

; CHECK-LABEL: define {{.*}}@kiln.item(
; CHECK: ret i32 7
define i32 @kiln.item(ptr %out) {
  %factory = call i64 @kiln.target.0()
  %factoryClass = call i32 @kiln.class.0(i64 %factory)
  %made = call i64 @make(i32 %factoryClass, i64 %factory)
  store i64 %made, ptr %out
  %class = call i32 @kiln.class.0(i64 %made)
  %result = call i32 @use(i32 %class, i64 %made)
  ret i32 %result
}

define internal i64 @make(i32 %class, i64 %this) noinline "kiln-dispatcher" {
  switch i32 %class, label %unknown [ i32 1, label %known ]
unknown:
  unreachable
known:
  %made = call i64 @kiln.new.2()
  ret i64 %made
}

define internal i32 @use(i32 %class, i64 %this) noinline "kiln-dispatcher" {
  switch i32 %class, label %unknown [ i32 1, label %factory
                                      i32 2, label %product ]
unknown:
  unreachable
factory:
  ret i32 6
product:
  ret i32 7
}

declare i64 @kiln.new.1() #0
declare i64 @kiln.new.2() #0
declare ptr @kiln.field.1(i64) #1
declare ptr @kiln.field.2(i64) #1
declare void @kiln.check(i1, i32, ...) memory(inaccessiblemem: readwrite)
declare i32 @kiln.class.0(i64) #1
declare i64 @kiln.target.0() #1

attributes #0 = { memory(inaccessiblemem: readwrite) nounwind willreturn }
attributes #1 = { memory(none) nounwind speculatable willreturn }
