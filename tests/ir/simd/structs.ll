; REQUIRES: x86_64
; RUN: kiln-opt -mcpu=znver3 -width=8 -passes=vectorize %s | FileCheck %s
; RUN: kiln-opt -mcpu=skylake-avx512 -width=16 -passes=vectorize %s | FileCheck %s --check-prefix=MASKS

; Consecutive structs are one wide load, and those at unrelated addresses a row for each lane.
; CHECK:         load <24 x float>
; CHECK-NOT:     load float
; CHECK-COUNT-8: load <2 x float>
; CHECK:         store <16 x float>
; The neighbours of a single field are not written.
; CHECK-COUNT-8: store float

; MASKS:         call void @llvm.masked.store.v48f32{{.*}} <i1 true, i1 false, i1 false, i1 true,
define void @kiln.item(i32 %x, ptr noalias %triples, ptr noalias %table, ptr noalias %pairs, ptr noalias %others) {
  %i = zext i32 %x to i64
  %a.at = getelementptr [3 x float], ptr %triples, i64 %i, i64 0
  %a = load float, ptr %a.at
  %b.at = getelementptr [3 x float], ptr %triples, i64 %i, i64 1
  %b = load float, ptr %b.at
  %c.at = getelementptr [3 x float], ptr %triples, i64 %i, i64 2
  %c = load float, ptr %c.at

  %key = fptosi float %c to i32
  %k = zext nneg i32 %key to i64
  %d.at = getelementptr [8 x float], ptr %table, i64 %k, i64 2
  %d = load float, ptr %d.at
  %e.at = getelementptr [8 x float], ptr %table, i64 %k, i64 3
  %e = load float, ptr %e.at

  %first = fadd float %a, %d
  %second = fadd float %b, %e
  %first.at = getelementptr [2 x float], ptr %pairs, i64 %i, i64 0
  store float %first, ptr %first.at
  %second.at = getelementptr [2 x float], ptr %pairs, i64 %i, i64 1
  store float %second, ptr %second.at

  %single.at = getelementptr [3 x float], ptr %others, i64 %i, i64 1
  store float %a, ptr %single.at
  ret void
}
