; RUN: kiln-opt -width=8 -passes=vectorize %s | FileCheck %s

; Tickets from one counter take one operation for all lanes; an exchange takes one for each.
; CHECK:      [[TOTAL:%.*]] = call i32 @llvm.vector.reduce.add.v8i32
; CHECK-NEXT: atomicrmw add ptr %counter, i32 [[TOTAL]]
; CHECK:      %pending = phi i8
; CHECK:      atomicrmw xchg ptr %cell
define void @kiln.item(i32 %x, ptr %counter, ptr %cell) {
  %ticket = atomicrmw add ptr %counter, i32 %x seq_cst
  %old = atomicrmw xchg ptr %cell, i32 %ticket seq_cst
  ret void
}
