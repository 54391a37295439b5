#!/usr/bin/env bash
# Runs an arm64 program under qemu-user, or a .dll on the .NET runtime that scripts/test-arm64.sh lays out.
set -euo pipefail
tools=$(realpath "$(dirname "$0")/../../build/tools")
# An emulated process cannot start another by itself, so tests start theirs through this script.
DOTNET_HOST_PATH=$(realpath "$0")
export DOTNET_ROOT=$tools/dotnet-arm64 DOTNET_HOST_PATH
[[ $1 != *.dll ]] || set -- "$DOTNET_ROOT/dotnet" "$@"
# As a Graviton 2. The default processor has every extension, which makes emulation much slower.
LD_LIBRARY_PATH=$tools/qemu/usr/lib/x86_64-linux-gnu exec "$tools/qemu/usr/bin/qemu-aarch64" -cpu neoverse-n1 \
    -L "$tools/arm64" -U LD_LIBRARY_PATH "$@"
