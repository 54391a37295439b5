; REQUIRES: x86_64
; RUN: kiln-opt -mcpu=znver4 -width=16 -passes=vectorize %s | FileCheck %s
; RUN: kiln-opt -mcpu=znver3 -width=8 -passes=vectorize %s | FileCheck %s --check-prefix=AVX2

; A table of 64 words takes two permutations with AVX-512, and is too large for those of AVX2.
; One of unknown size is gathered.
; CHECK: @llvm.masked.load.v64i32
; CHECK-COUNT-2: call <16 x i32> @llvm.x86.avx512.vpermi2var.d.512
; CHECK: call <16 x i32> @llvm.masked.gather
; CHECK-NOT: call <16 x i32> @llvm.masked.gather
; AVX2-NOT: @llvm.x86.avx2.permd
define void @kiln.item(i64 %x, ptr noalias readonly dereferenceable(256) %small, ptr noalias readonly %any, ptr %data) {
  %cell = getelementptr i32, ptr %data, i64 %x
  %key = load i32, ptr %cell
  %first.at = getelementptr i32, ptr %small, i32 %key
  %first = load i32, ptr %first.at
  %second.at = getelementptr i32, ptr %any, i32 %first
  %second = load i32, ptr %second.at
  store i32 %second, ptr %cell
  ret void
}
