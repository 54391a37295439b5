; Recursion gives the same results on the explicit stack, on which tail calls take no room.
; RUN: kiln-opt -passes=flatten-calls %s | FileCheck %s --check-prefix=CODE
; RUN: kiln-opt -passes=flatten-calls -stack-limit=1024 %s | lli -entry-function=kiln.item -extra-module="$(dirname %s)/check.inc" | FileCheck %s

; CODE: define i32 @kiln.item(
; CODE: alloca [32768 x i8], align 8
; CODE-NEXT: %total = alloca
; CODE-NOT: alloca
; CODE-NOT: define

; CHECK: fibonacci 6765, even 1, tree 326
; CHECK-NEXT: overflow
@format = private constant [32 x i8] c"fibonacci %d, even %d, tree %d\0A\00"

define i32 @kiln.item() {
  %total = alloca i32
  %fibonacci = call i32 @fibonacci(i32 20)
  %even = call i32 @even(i32 1000000)
  store i32 0, ptr %total
  call void @tree(i32 5, ptr %total)
  %tree = load i32, ptr %total
  call i32 (ptr, ...) @printf(ptr @format, i32 %fibonacci, i32 %even, i32 %tree)
  call i32 @fibonacci(i32 200)
  ret i32 1
}

define internal i32 @fibonacci(i32 %n) {
  %small = icmp slt i32 %n, 2
  br i1 %small, label %leaf, label %inner
leaf:
  ret i32 %n
inner:
  %first = sub i32 %n, 1
  %a = call i32 @fibonacci(i32 %first)
  %second = sub i32 %n, 2
  %b = call i32 @fibonacci(i32 %second)
  %sum = add i32 %a, %b
  ret i32 %sum
}

define internal i32 @even(i32 %n) {
entry:
  %zero = icmp eq i32 %n, 0
  br i1 %zero, label %done, label %more
more:
  %less = sub i32 %n, 1
  %rest = call i32 @odd(i32 %less)
  br label %done
done:
  %result = phi i32 [ 1, %entry ], [ %rest, %more ]
  ret i32 %result
}

define internal i32 @odd(i32 %n) {
  %zero = icmp eq i32 %n, 0
  br i1 %zero, label %done, label %more
more:
  %less = sub i32 %n, 1
  %rest = call i32 @even(i32 %less)
  ret i32 %rest
done:
  ret i32 0
}

; Adds the nodes of a tree with n children of size n - 1 to the caller's local, calling another recursion on the way.
define internal void @tree(i32 %n, ptr %total) {
entry:
  %own = alloca i32
  %one = call i32 @fibonacci(i32 2)
  store i32 %one, ptr %own
  %less = sub i32 %n, 1
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %child ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %child, label %done
child:
  call void @tree(i32 %less, ptr %own)
  %next = add i32 %i, 1
  br label %loop
done:
  %before = load i32, ptr %total
  %added = load i32, ptr %own
  %after = add i32 %before, %added
  store i32 %after, ptr %total
  ret void
}

declare i32 @printf(ptr, ...)
