#!/usr/bin/env bash
# C++ programs call exported kernels. With the build's tools in the folder $2, also through the drivers of CUDA and OpenCL.
manual=$(realpath "$(dirname "$0")/../../docs/deployment.md")
# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"
install_tool
expect 0 '' build build Exported --output out
compile=(g++ -std=c++20 -O1 -Wall -Wextra -Werror)

echo "An object file runs on the CPU, and its header is C too"
expect 0 'Saxpy.o' kiln compile out/Exported.dll --output cpu
gcc -std=c11 -Wall -Wextra -Wpedantic -Werror -fsyntax-only -x c - <<<'#include "cpu/Weigh.h"'
expect 0 '' "${compile[@]}" -I cpu Exported/on_cpu.cpp cpu/*.o -lsleef -o on-cpu
expect 0 "$(<Exported/on_cpu.pattern)" ./on-cpu

echo "The manual's C compiles"
fence='```'
gcc -std=c11 -Wall -Wextra -Werror -fsyntax-only -x c - <<EOF
#include "cpu/Saxpy.h"
#include <stdio.h>
void example(float* x, float* y, int n) {
$(sed -n "/^${fence}c$/,/^$fence$/{/^$fence/!p}" "$manual")
}
EOF

echo "A kernel that needs objects is refused"
expect 0 '' build build Precompiled --output objects -p:PublishAot=false
expect 1 'Kernels.cs\([0-9]+\): error KILN001: .* cannot be exported' kiln compile objects/Precompiled.dll --kernel Areas

[[ ${2:-} ]] || exit 0
echo "PTX runs through the driver's API"
expect 0 'Saxpy.ptx' kiln compile out/Exported.dll --format ptx --kernel Saxpy --output cuda
toolkit=$(echo "$2"/cuda/targets/*)
expect 0 '' "${compile[@]}" -I cuda -isystem "$toolkit/include" Exported/on_cuda.cpp -L "$toolkit/lib/stubs" -lcuda -o on-cuda
results='^saxpy: 3 2997
fault at 1000: IndexOutOfRangeException'
expect 0 "$results" ./on-cuda <cuda/Saxpy.ptx

echo "So does OpenCL C"
expect 0 'Saxpy.cl' kiln compile out/Exported.dll --format opencl --kernel Saxpy --output opencl
expect 0 '' "${compile[@]}" -I opencl -isystem "$2/shader/include" Exported/on_opencl.cpp "$2/loaders/libOpenCL.so.1" -o on-opencl
expect 0 "$results" ./on-opencl <opencl/Saxpy.cl

echo "SPIR-V is valid"
expect 0 'Weigh.spv' kiln compile out/Exported.dll --format spirv --output vulkan
for module in vulkan/*.spv; do
    "$2/shader/bin/spirv-val" --target-env vulkan1.2 --scalar-block-layout "$module"
    "${compile[@]}" -fsyntax-only -x c++ - <<<"#include \"${module%.spv}.h\""
done
