; Masks, remainders, null tests and divisors are bounded. Loaded indices and products that are meant to wrap are not.
; RUN: kiln-opt -passes=interior %s | sed -n '/^define void @kiln.interior(/,/^}/p' | FileCheck %s --implicit-check-not='call void'
declare void @kiln.check(i1, i32, ...) memory(inaccessiblemem: readwrite)

; CHECK: call void {{.*}}(i1 %loadedOk,
; CHECK: %hash = mul i32 %i,
; CHECK: call void {{.*}}(i1 %hashOk,
define void @kiln.item(i32 %i, ptr %data, i32 %length, i32 %mask, i32 %buckets) {
  %notNull = icmp ne ptr %data, null
  call void (i1, i32, ...) @kiln.check(i1 %notNull, i32 1)
  %loaded = load i32, ptr %data
  %loadedOk = icmp ult i32 %loaded, %length
  call void (i1, i32, ...) @kiln.check(i1 %loadedOk, i32 2)
  %masked = and i32 %loaded, %mask
  %maskedOk = icmp ult i32 %masked, %length
  call void (i1, i32, ...) @kiln.check(i1 %maskedOk, i32 3)
  %hash = mul i32 %i, -1640531535
  %hashOk = icmp ult i32 %hash, %length
  call void (i1, i32, ...) @kiln.check(i1 %hashOk, i32 4)
  %divides = icmp ne i32 %buckets, 0
  call void (i1, i32, ...) @kiln.check(i1 %divides, i32 5)
  %bucket = urem i32 %hash, %buckets
  %bucketOk = icmp ult i32 %bucket, %length
  call void (i1, i32, ...) @kiln.check(i1 %bucketOk, i32 6)
  ret void
}
