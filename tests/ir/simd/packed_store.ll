; REQUIRES: x86_64
; RUN: kiln-opt -mcpu=znver4 -width=32 -passes=vectorize %s | FileCheck %s
; RUN: kiln-opt -mcpu=haswell -width=32 -passes=vectorize %s | FileCheck --check-prefix=AVX2 %s

; Each register is compressed, and stored behind the one before.
; CHECK:      [[LOW:%.*]] = call <16 x i32> @llvm.experimental.vector.compress.v16i32
; CHECK:      call void @llvm.masked.store.v16i32.p0(<16 x i32> [[LOW]]
; CHECK:      [[HIGH:%.*]] = call <16 x i32> @llvm.experimental.vector.compress.v16i32
; CHECK:      call void @llvm.masked.store.v16i32.p0(<16 x i32> [[HIGH]]
; AVX2-NOT:   compress
define void @kiln.item(i32 %x, i32 %votes, i64 %count, ptr %out) {
entry:
  %lane = and i32 %x, 31
  %bit = shl i32 1, %lane
  %own = and i32 %votes, %bit
  %kept = icmp ne i32 %own, 0
  br i1 %kept, label %store, label %done
store:
  %below = add i32 %bit, -1
  %earlier = and i32 %below, %votes
  %rank = call i32 @llvm.ctpop.i32(i32 %earlier)
  %wide = zext nneg i32 %rank to i64
  %index = add i64 %count, %wide
  %address = getelementptr i32, ptr %out, i64 %index
  store i32 %x, ptr %address
  br label %done
done:
  ret void
}
