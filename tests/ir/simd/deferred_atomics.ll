; RUN: kiln-opt -width=1 -passes=vectorize %s | FileCheck %s
; RUN: sed 's/ noalias//' %s | kiln-opt -width=1 -passes=vectorize | FileCheck %s --check-prefix=ALIASED

; CHECK:     found:
; CHECK-NOT: atomicrmw
; CHECK:     full:
; CHECK:     atomicrmw add ptr %bin, i32 1
; CHECK:     atomicrmw add

; The item could read its own additions.
; ALIASED:   scratch 0
define void @kiln.item(i64 %x, ptr noalias %data, ptr %bins) {
  %source = getelementptr i64, ptr %data, i64 %x
  %value = load i64, ptr %source
  %bin = getelementptr i32, ptr %bins, i64 %value
  %old = atomicrmw add ptr %bin, i32 1 seq_cst
  ret void
}
