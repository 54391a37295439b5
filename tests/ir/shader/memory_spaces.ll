; RUN: kiln-opt -passes=glsl -group=64 %s | FileCheck %s
; RUN: kiln-opt -passes=glsl -group=64 %s | validate-glsl.sh

@kiln.shared.0 = external global [256 x i8], align 16
@table = private constant [4 x i32] [i32 1, i32 2, i32 3, i32 5]

; CHECK-DAG: shared u32 [[SHARED:shared[0-9]]][64];
; CHECK-DAG: {{^}}u32 [[OWN:private[0-9]]][16];
define void @kiln.item(i32 %x, ptr %a, i32 %which) {
  %own = alloca [16 x i32], align 8

  ; A table is global memory that does not change, and a private array is indexed by words.
  ; CHECK: fixed_u32(
  ; CHECK: [[OWN]][v{{[0-9]+}}] =
  %entry = getelementptr i32, ptr @table, i32 %which
  %constant = load i32, ptr %entry, align 4
  %slot = getelementptr i32, ptr %own, i32 %x
  store i32 %constant, ptr %slot, align 4

  ; A byte of shared memory is stored without touching its neighbours.
  ; CHECK: atomicXor32([[SHARED]][
  %byte = getelementptr i8, ptr @kiln.shared.0, i32 %x
  store i8 1, ptr %byte, align 1

  ; A pointer that may lead to either space is tested.
  ; CHECK: == 0x7f00000{{[0-9]+}}u{{l?}}) {
  ; CHECK: = [[OWN]][
  ; CHECK: } else {
  ; CHECK: plain_u32(
  %isOwn = icmp eq i32 %which, 3
  %base = select i1 %isOwn, ptr %own, ptr %a
  %either = getelementptr i32, ptr %base, i32 %constant
  %v = load i32, ptr %either, align 4

  ; An atomic update of 16 bits is a loop on their word.
  ; CHECK: atomicCompSwap32(volatile_u32(
  %narrow = trunc i32 %v to i16
  %old = atomicrmw add ptr %a, i16 %narrow seq_cst, align 2
  ret void
}
