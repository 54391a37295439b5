#!/usr/bin/env bash
# Prints an item of $1 ifs within each other. Level K stores 1000 + K on the way in, and 2000 + K on the way out.
set -euo pipefail
echo 'define void @kiln.item(i32 %x, ptr %a) {'
for ((k = 0; k < $1; k++)); do
    echo "%v$k = load volatile i32, ptr %a  %c$k = icmp ne i32 %v$k, %x  br i1 %c$k, label %in$k, label %out$k"
    echo "in$k: store volatile i32 $((1000 + k)), ptr %a"
done
for ((k = $1 - 1; k >= 0; k--)); do
    echo "store volatile i32 $((2000 + k)), ptr %a  br label %out$k  out$k:"
done
echo 'ret void }'
