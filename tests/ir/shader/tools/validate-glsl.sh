#!/usr/bin/env bash
# Compiles the shader on standard input and validates its SPIR-V. Skips the test where Kiln is built without glslang.
set -euo pipefail
command -v glslang >/dev/null || { cat >/dev/null; exit 77; }
module=$(mktemp)
trap 'rm -f "$module"' EXIT
glslang --stdin -S comp --target-env vulkan1.2 -o "$module"
spirv-val --target-env vulkan1.2 "$module"
