; RUN: kiln-opt -passes=optimize-item %s | FileCheck %s

; A binary search stays one loop, in which the two sides are selections.
; CHECK: load i32
; CHECK-COUNT-2: select
; CHECK: br i1
; CHECK-NOT: br i1
define void @kiln.item(i32 %x, ptr noalias readonly %limits, ptr noalias %out, i32 %count) {
entry:
  br label %test
test:
  %low = phi i32 [ 0, %entry ], [ %above, %upper ], [ %low, %lower ]
  %high = phi i32 [ %count, %entry ], [ %high, %upper ], [ %middle, %lower ]
  %open = icmp slt i32 %low, %high
  br i1 %open, label %probe, label %done
probe:
  %sum = add i32 %low, %high
  %middle = lshr i32 %sum, 1
  %limit.at = getelementptr i32, ptr %limits, i32 %middle
  %limit = load i32, ptr %limit.at
  %less = icmp slt i32 %limit, %x
  br i1 %less, label %upper, label %lower
upper:
  %above = add i32 %middle, 1
  br label %test
lower:
  br label %test
done:
  %cell = getelementptr i32, ptr %out, i32 %x
  store i32 %low, ptr %cell
  ret void
}
