; Two objects that meet with null, and are written through the phi, leave only their values.
; RUN: kiln-opt -passes=simplify-program %s | FileCheck %s --implicit-check-not=@kiln.new --implicit-check-not=alloca

; CHECK-LABEL: define {{.*}}@kiln.item(
; CHECK-NOT: @kiln.field
; CHECK: ret i32
; CHECK: declare i64 @kiln.new.1
; CHECK: declare i64 @kiln.new.2
define i32 @kiln.item(i32 %x) {
entry:
  switch i32 %x, label %join [ i32 1, label %first
                               i32 2, label %second ]
first:
  %a = call i64 @kiln.new.1()
  %fa = call ptr @kiln.field.1(i64 %a)
  store i32 10, ptr %fa
  br label %join
second:
  %b = call i64 @kiln.new.2()
  br label %join
join:
  %o = phi i64 [ 0, %entry ], [ %a, %first ], [ %b, %second ]
  %exists = icmp ne i64 %o, 0
  call void (i1, i32, ...) @kiln.check(i1 %exists, i32 2)
  %f = call ptr @kiln.field.1(i64 %o)
  %old = load i32, ptr %f
  %new = add i32 %old, 5
  store i32 %new, ptr %f
  %result = load i32, ptr %f
  ret i32 %result
}

declare i64 @kiln.new.1() #0
declare i64 @kiln.new.2() #0
declare ptr @kiln.field.1(i64) #1
declare ptr @kiln.field.2(i64) #1
declare void @kiln.check(i1, i32, ...) memory(inaccessiblemem: readwrite)

attributes #0 = { memory(inaccessiblemem: readwrite) nounwind willreturn }
attributes #1 = { memory(none) nounwind speculatable willreturn }
