; REQUIRES: x86_64
; RUN: kiln-opt -mcpu=znver4 -width=64 -passes=vectorize %s | FileCheck %s
; RUN: kiln-opt -mcpu=skylake-avx512 -width=64 -passes=vectorize %s | FileCheck %s --check-prefix=WORDS

; 256 shorts are two planes of bytes, each with two permutations for all 64 lanes. The pair is stored as one word.
; CHECK-COUNT-4: call <64 x i8> @llvm.x86.avx512.vpermi2var.qi.512
; CHECK-NOT: call {{.*}}vpermi2var
; CHECK: shl <64 x i32> {{%.*}}, splat (i32 16)
; CHECK-COUNT-4: store <16 x i32>
; WORDS: call <16 x i32> @llvm.x86.avx512.vpermi2var.d.512
define void @kiln.item(i64 %x, ptr noalias readonly dereferenceable(512) %table, ptr noalias %keys, ptr noalias %out) {
  %key.at = getelementptr i16, ptr %keys, i64 %x
  %key = load i16, ptr %key.at
  %entry.at = getelementptr i16, ptr %table, i16 %key
  %entry = load i16, ptr %entry.at
  %first = getelementptr [2 x i16], ptr %out, i64 %x, i64 0
  store i16 %key, ptr %first
  %second = getelementptr [2 x i16], ptr %out, i64 %x, i64 1
  store i16 %entry, ptr %second
  ret void
}
