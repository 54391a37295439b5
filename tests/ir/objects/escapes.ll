; An object that is stored outside stays, with what it holds, and so does an array of unknown length.
; One of at most eight elements becomes private memory, although its index check names it.
; RUN: kiln-opt -passes=simplify-program %s | FileCheck %s

; CHECK-LABEL: define {{.*}}@kiln.item(
; CHECK: alloca [{{[0-9][0-9]}} x i8]
; CHECK: call i64 @kiln.new.1()
; CHECK: call i64 @kiln.new.2()
; CHECK: call i64 @kiln.new.100(i32 %n)
; CHECK-NOT: call i64 @kiln.new
define i32 @kiln.item(i32 %n, i32 %k, ptr %out) {
  %outer = call i64 @kiln.new.1()
  %inner = call i64 @kiln.new.2()
  %link = call ptr @kiln.field.1(i64 %outer)
  store i64 %inner, ptr %link
  store i64 %outer, ptr %out

  %large = call i64 @kiln.new.100(i32 %n)
  %largeData = call ptr @kiln.data.1(i64 %large)
  %largeElement = getelementptr i32, ptr %largeData, i32 %k
  %a = load i32, ptr %largeElement

  %low = and i32 %n, 7
  %length = add i32 %low, 1
  %small = call i64 @kiln.new.100(i32 %length)
  %count = call i32 @kiln.measure.0(i64 %small)
  %fits = icmp ult i32 %k, %count
  call void (i1, i32, ...) @kiln.check(i1 %fits, i32 1, i64 %small)
  %data = call ptr @kiln.data.1(i64 %small)
  %element = getelementptr i32, ptr %data, i32 %k
  store i32 %a, ptr %element
  %b = load i32, ptr %data
  ret i32 %b
}

declare i64 @kiln.new.1() #0
declare i64 @kiln.new.2() #0
declare ptr @kiln.field.1(i64) #1
declare ptr @kiln.field.2(i64) #1
declare void @kiln.check(i1, i32, ...) memory(inaccessiblemem: readwrite)
declare i64 @kiln.new.100(i32) #0
declare ptr @kiln.data.1(i64) #1
declare i32 @kiln.measure.0(i64) #1

attributes #0 = { memory(inaccessiblemem: readwrite) nounwind willreturn }
attributes #1 = { memory(none) nounwind speculatable willreturn }
