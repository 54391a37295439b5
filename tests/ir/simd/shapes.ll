; RUN: kiln-opt -passes=prepare,print-shapes %s | FileCheck %s

; CHECK: loop counted: uniform
; CHECK: loop search: divergent
; CHECK: %row: uniform
; CHECK: %i: stride 1
; CHECK: %back: stride -3
; CHECK: %wide: stride 1
; CHECK: %address: stride 4
; CHECK: %mayWrap: varying
; CHECK: %scaled: varying
; CHECK: %cancelled: uniform
; CHECK: %loaded: varying
; CHECK: %afterUniform: stride 1
; CHECK: %afterVarying: varying
; CHECK: %k: stride 1
; CHECK: %n: uniform
; CHECK: %n.next.lcssa: varying
define void @kiln.item(i32 %x, i32 %y, i32 %width, ptr %data) {
entry:
  %row = mul i32 %y, %width
  %i = add i32 %row, %x
  %back = mul i32 %i, -3
  %wide = zext nneg i32 %i to i64
  %address = getelementptr i32, ptr %data, i64 %wide
  %mayWrap = sext i32 %i to i64
  %scaled = mul i32 %x, %width
  %cancelled = sub i32 %i, %x
  %loaded = load i32, ptr %address
  %top = icmp eq i32 %y, 0
  br i1 %top, label %uniformSide, label %uniformJoin
uniformSide:
  br label %uniformJoin
uniformJoin:
  %afterUniform = phi i32 [ %x, %entry ], [ %i, %uniformSide ]
  %zero = icmp eq i32 %loaded, 0
  br i1 %zero, label %varyingSide, label %varyingJoin
varyingSide:
  br label %varyingJoin
varyingJoin:
  %afterVarying = phi i32 [ 1, %uniformJoin ], [ 2, %varyingSide ]
  br label %counted
counted:
  %k = phi i32 [ %x, %varyingJoin ], [ %k.next, %counted ]
  %trip = phi i32 [ 0, %varyingJoin ], [ %trip.next, %counted ]
  %k.next = add i32 %k, %width
  %trip.next = add i32 %trip, 1
  %more = icmp slt i32 %trip.next, %width
  br i1 %more, label %counted, label %search
search:
  %n = phi i32 [ 0, %counted ], [ %n.next, %search ]
  %n.next = add i32 %n, 1
  %found = icmp eq i32 %n, %loaded
  br i1 %found, label %done, label %search
done:
  store i32 %n.next, ptr %address
  ret void
}
