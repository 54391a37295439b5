#!/usr/bin/env bash
# The package on linux-arm64. $2 runs an arm64 program, and $3 is the system root to build C++ against.
# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"
emulate=$2

echo "A program that was precompiled on x86-64 finds the arm64 library, which compiles its kernels for NEON"
expect 0 '' build build Precompiled --output portable -p:PublishAot=false -p:KilnPrecompile=true
prints_expected "$emulate" portable/Precompiled.dll

echo "The arm64 tool exports objects, and a C++ program runs them"
expect 0 '' build build Exported --output out
expect 0 'Saxpy.o' "$emulate" "$NUGET_PACKAGES"/kiln.compute/*/tools/linux-arm64/Kiln.Cli.dll compile out/Exported.dll \
    --output neon
expect 0 'fadd[[:space:]]+v[0-9]+\.4s' llvm-objdump-22 --disassemble neon/Saxpy.o
expect 0 '' clang++-22 --target=aarch64-linux-gnu --sysroot="$3" -fuse-ld=lld-22 -std=c++20 -O1 -Wall -Wextra -Werror \
    -I neon Exported/on_cpu.cpp neon/*.o -lsleef -o on-arm64
expect 0 "$(<Exported/on_cpu.pattern)" "$emulate" ./on-arm64
