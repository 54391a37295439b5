; A kiln.check for lli, which ends the program.
@message = private constant [10 x i8] c"overflow\0A\00"

define void @kiln.check(i1 %ok, i32 %site, ...) {
  br i1 %ok, label %passed, label %failed
passed:
  ret void
failed:
  call i32 (ptr, ...) @printf(ptr @message)
  call void @exit(i32 0)
  unreachable
}

declare i32 @printf(ptr, ...)
declare void @exit(i32)
