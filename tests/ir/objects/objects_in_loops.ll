; An object may outlive the making of the next only if it is a value; one that is written then needs the heap.
; RUN: kiln-opt -passes=simplify-program %s | FileCheck %s

; CHECK-LABEL: define {{.*}}@kiln.item(
; CHECK-NOT: @kiln.new.1
; CHECK: call i64 @kiln.new.2
; CHECK-NOT: @kiln.new.1
; CHECK: ret i32
define i32 @kiln.item(i32 %n) {
entry:
  %value0 = call i64 @kiln.new.1()
  %shared0 = call i64 @kiln.new.1()
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %value = phi i64 [ %value0, %entry ], [ %value1, %loop ]
  %shared = phi i64 [ %shared0, %entry ], [ %shared1, %loop ]

  %value1 = call i64 @kiln.new.1()
  %from = call ptr @kiln.field.1(i64 %value)
  %old = load i32, ptr %from
  %sum = add i32 %old, %i
  %to = call ptr @kiln.field.1(i64 %value1)
  store i32 %sum, ptr %to

  %shared1 = call i64 @kiln.new.2()
  %earlier = call ptr @kiln.field.2(i64 %shared)
  store i32 %i, ptr %earlier

  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %sum
}

declare i64 @kiln.new.1() #0
declare i64 @kiln.new.2() #0
declare ptr @kiln.field.1(i64) #1
declare ptr @kiln.field.2(i64) #1
declare void @kiln.check(i1, i32, ...) memory(inaccessiblemem: readwrite)

attributes #0 = { memory(inaccessiblemem: readwrite) nounwind willreturn }
attributes #1 = { memory(none) nounwind speculatable willreturn }
