; RUN: kiln-opt -passes=glsl %s | FileCheck %s
; RUN: kiln-opt -passes=glsl %s | validate-glsl.sh

; A value that passes unchanged through a join and round a loop has one variable, and is never copied.

; CHECK: [[KEPT:v[0-9]+]] = 77u;
; CHECK: for (;;) {
; CHECK-NOT: = [[KEPT]];
; CHECK: plain_u32(v{{[0-9]+}}) = [[KEPT]];
; CHECK-NOT: = [[KEPT]];
define void @kiln.item(i32 %x, ptr %a, ptr %b) {
start:
  br label %loop
loop:
  %kept = phi i32 [ 77, %start ], [ %joined, %join ]
  %command = load volatile i32, ptr %a
  %changes = icmp eq i32 %command, %x
  br i1 %changes, label %change, label %join
change:
  store i32 %kept, ptr %b
  %new = load volatile i32, ptr %a
  br label %join
join:
  %joined = phi i32 [ %new, %change ], [ %kept, %loop ]
  %ends = icmp eq i32 %command, 0
  br i1 %ends, label %done, label %loop
done:
  ret void
}
