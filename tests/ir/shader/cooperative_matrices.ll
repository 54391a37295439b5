; RUN: kiln-opt -passes=glsl -group=64 -subgroup=32 -matrices=16,16,16 %s | FileCheck %s
; RUN: kiln-opt -passes=glsl -group=64 -subgroup=32 -matrices=16,16,16 %s | validate-glsl.sh
; RUN: kiln-opt -passes=glsl -group=64 -subgroup=16 -matrices=8,16,16 %s | validate-glsl.sh
; RUN: kiln-opt -passes=glsl -group=64 -subgroup=32 %s | FileCheck %s --check-prefix=PLAIN

; With the shape of NVIDIA's and AMD's matrices, a subgroup holds four, and loads each part of a factor once.

; CHECK: coopmat<float, gl_ScopeSubgroup, 16, 16, gl_MatrixUseAccumulator> tileSums[4];
; CHECK: loadPlaces(tileSums[0],
; CHECK: loadFactor(tileRight[0], shared{{[01]}}, 0u, 20u);
; CHECK-NEXT: loadFactor(tileRight[1], shared{{[01]}}, 8u, 20u);
; CHECK-NEXT: loadFactor(tileLeft, shared{{[01]}}, 0u, 6u);
; CHECK-NEXT: tileSums[0] = coopMatMulAdd(tileLeft, tileRight[0], tileSums[0]);
; CHECK-NEXT: tileSums[1] = coopMatMulAdd(tileLeft, tileRight[1], tileSums[1]);
; CHECK-NEXT: loadFactor(tileLeft, shared{{[01]}}, 96u, 6u);
; CHECK-NEXT: tileSums[2] = coopMatMulAdd(tileLeft, tileRight[0], tileSums[2]);
; CHECK-NEXT: tileSums[3] = coopMatMulAdd(tileLeft, tileRight[1], tileSums[3]);
; PLAIN-NOT: coop
@kiln.shared.0 = external global [1536 x i8], align 16
@kiln.shared.1536 = external global [1280 x i8], align 16

define void @kiln.item(i32 %x, ptr %sums) convergent {
  %word = getelementptr [4 x i8], ptr @kiln.shared.1536, i32 %x
  store i32 %x, ptr %word
  %offered = call i1 @kiln.tile.offered()
  br i1 %offered, label %multiply, label %done
multiply:
  call void @kiln.tile.put(i32 9, float 1.0)
  call void @kiln.tile.multiply(ptr @kiln.shared.0, i32 24, ptr @kiln.shared.1536, i32 40)
  %sum = call float @kiln.tile.take(i32 9)
  %row = call i32 @kiln.tile.row(i32 9)
  %place = getelementptr float, ptr %sums, i32 %row
  store float %sum, ptr %place
  br label %done
done:
  ret void
}

declare i1 @kiln.tile.offered() memory(none)
declare i32 @kiln.tile.row(i32) memory(none)
declare void @kiln.tile.put(i32, float) convergent
declare float @kiln.tile.take(i32) convergent
declare void @kiln.tile.multiply(ptr, i32, ptr, i32) convergent
