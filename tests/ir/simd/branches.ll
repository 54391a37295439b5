; RUN: kiln-opt -passes=prepare,linearize,simplifycfg %s | FileCheck %s

; A cheap side runs for all lanes, and its phi becomes a select.
; CHECK:      %odd = trunc
; CHECK-NOT:  br
; CHECK:      %doubled = shl
; CHECK:      select i1 %odd, i32 %doubled, i32 %x

; A uniform branch stays.
; CHECK:      br i1 %flag

; A uniform division runs only if some lane wants it.
; CHECK:      [[ANY:%.*]] = call i1 @kiln.any(i1 %large)
; CHECK-NEXT: br i1 [[ANY]]
; CHECK:      sdiv i32 100, %divisor
define void @kiln.item(i32 %x, i1 %flag, i32 %divisor, ptr %out) {
entry:
  %odd = trunc i32 %x to i1
  br i1 %odd, label %cheap, label %join
cheap:
  %doubled = shl i32 %x, 1
  br label %join
join:
  %value = phi i32 [ %x, %entry ], [ %doubled, %cheap ]
  store i32 %value, ptr %out
  br i1 %flag, label %flagged, label %done
flagged:
  %large = icmp sgt i32 %value, 10
  br i1 %large, label %divide, label %done
divide:
  %quotient = sdiv i32 100, %divisor
  store i32 %quotient, ptr %out
  br label %done
done:
  ret void
}
