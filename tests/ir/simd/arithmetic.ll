; REQUIRES: x86_64
; RUN: kiln-opt -mcpu=haswell -width=8 -passes=vectorize %s | FileCheck %s

; CHECK:     [[RECIPROCAL:%.*]] = fdiv double
; CHECK:     fmul <8 x double>
; CHECK:     fdiv <8 x double>
; CHECK:     sdiv <8 x i32> {{%.*}}, splat (i32 7)
; CHECK:     call float @kiln.math.sin.f32(float %angle)
; CHECK:     call <8 x float> @kiln.math.sin.v8f32
; CHECK-NOT: call {{.*}}fptosi.sat
; CHECK:     fptosi <8 x float>
define void @kiln.item(i32 %x, i32 %n, float %angle, ptr %out) {
  %byUniform = sdiv i32 %x, %n
  %byVarying = sdiv i32 %byUniform, %x
  %byConstant = sdiv i32 %byVarying, 7
  %real = sitofp i32 %byConstant to float
  %shared = call float @kiln.math.sin.f32(float %angle)
  %sum = fadd float %real, %shared
  %own = call float @kiln.math.sin.f32(float %sum)
  %whole = call i32 @llvm.fptosi.sat.i32.f32(float %own)
  store i32 %whole, ptr %out
  ret void
}

declare float @kiln.math.sin.f32(float) nounwind speculatable willreturn memory(none)
