; RUN: kiln-opt -passes=infer-alignment %s | FileCheck %s

; CHECK: load float, ptr %vector, align 4
; CHECK: load double, ptr %packed, align 1
; CHECK: load i64, ptr %even, align 8
; CHECK: store i32 0, ptr %cursor, align 4
define void @kiln.item(i32 %i, ptr align 8 %data, ptr %end) {
entry:
  %index = zext i32 %i to i64
  %vector = getelementptr [12 x i8], ptr %data, i64 %index
  %x = load float, ptr %vector, align 1
  %packed = getelementptr [11 x i8], ptr %data, i64 %index
  %price = load double, ptr %packed, align 1
  %twice = shl i64 %index, 1
  %even = getelementptr i32, ptr %data, i64 %twice
  %pair = load i64, ptr %even, align 1
  br label %loop
loop:
  %cursor = phi ptr [ %data, %entry ], [ %next, %loop ]
  store i32 0, ptr %cursor, align 1
  %next = getelementptr i8, ptr %cursor, i64 4
  %more = icmp ult ptr %next, %end
  br i1 %more, label %loop, label %done
done:
  ret void
}
