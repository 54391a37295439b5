; RUN: kiln-opt -passes=optimize-item %s | FileCheck %s

@steps = private constant [2 x float] [float 1.5, float 2.5]

; Scaling a byte down and up again gives the byte. Work on a table's entry becomes another table.
; CHECK: @table = private constant [256 x i8] c"\03\05\03\05
; CHECK: load i8, ptr
; CHECK-NOT: float
; CHECK: store i8 {{%.*}}, ptr %same
; CHECK-NOT: float
; CHECK: getelementptr {{.*}} @table
; CHECK-NOT: float
; CHECK: ret void
define void @kiln.item(i64 %x, ptr noalias %bytes, ptr noalias %same, ptr noalias %stepped) {
  %byte.at = getelementptr i8, ptr %bytes, i64 %x
  %byte = load i8, ptr %byte.at
  %real = uitofp i8 %byte to float
  %down = fdiv float %real, 255.0
  %up = call float @llvm.fma.f32(float %down, float 255.0, float 0.5)
  %rounded = fptoui float %up to i8
  store i8 %rounded, ptr %same

  %bit = and i8 %byte, 1
  %step.at = getelementptr float, ptr @steps, i8 %bit
  %step = load float, ptr %step.at
  %twice = fmul float %step, 2.0
  %whole = fptoui float %twice to i8
  store i8 %whole, ptr %stepped
  ret void
}
