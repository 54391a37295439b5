; REQUIRES: x86_64
; RUN: kiln-opt -mcpu=haswell -width=8 -passes=vectorize %s | FileCheck %s
; RUN: kiln-opt -mcpu=haswell -width=8 -counted -passes=vectorize %s | FileCheck %s --check-prefix=TAIL
; RUN: kiln-opt -mcpu=haswell -width=1 -passes=vectorize %s | FileCheck %s --check-prefix=SCALAR

; The last lane's index is tested as a scalar. Only if that fails are the lanes compared.
; CHECK:     [[LAST:%.*]] = add i32 %x, 7
; CHECK:     icmp ult i32 {{%.*}}, %length
; CHECK:     call i8 @llvm.cttz.i8
; CHECK:     zext i32 5 to i64
; CHECK:     ret i1 false
; CHECK:     store <8 x float> zeroinitializer
; CHECK:     ret i1 true

; TAIL:      i32 %count)
; TAIL:      icmp slt <8 x i32> <i32 0, i32 1,
; TAIL:      call void @llvm.masked.store.v8f32

; SCALAR-NOT: x float>
; SCALAR-DAG: store float 0
; SCALAR-DAG: ret i1 false
define void @kiln.item(i32 %x, ptr %out, i32 %length) {
  %ok = icmp ult i32 %x, %length
  %i = zext i32 %x to i64
  call void (i1, i32, ...) @kiln.check(i1 %ok, i32 5, i64 %i)
  %cell = getelementptr float, ptr %out, i64 %i
  store float 0.0, ptr %cell
  ret void
}

declare void @kiln.check(i1, i32, ...)
