; RUN: kiln-opt -width=8 -passes=vectorize %s | FileCheck %s

; The lane that got the lock would wait at the loop's exit for lanes that wait for the lock.
; CHECK: width 1,
define void @kiln.item(i32 %x, ptr %lock) {
entry:
  br label %spin
spin:
  %old = atomicrmw xchg ptr %lock, i32 1 seq_cst
  %taken = icmp ne i32 %old, 0
  br i1 %taken, label %spin, label %release
release:
  store atomic i32 0, ptr %lock release, align 4
  ret void
}
