#!/usr/bin/env bash
# Writes the NuGet packages of the library and the tool, which need nothing on their user's machine but .NET.
# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"

layout=$build/package-layout
build_native kiln
have_cuda_tools || say "Warning: this package will have no CUDA device."
require_dotnet

say "Packing"
rm -rf "$layout" "$build"/packages/Kiln.*.nupkg
mkdir -p "$layout/native"
copy_stripped_libraries "$layout/native"
copy_licenses "$layout/licenses"
# Precompiled code spares every process the JIT's work before its first launch.
quietly dotnet publish "$root/dotnet/Kiln.Cli" --use-current-runtime --no-self-contained -p:PublishReadyToRun=true \
    --output "$layout/ready-to-run"
for project in Kiln Kiln.Cli; do
    quietly dotnet pack "$root/dotnet/$project" -p:PackageLayout="$layout"
done
ls "$build"/packages/Kiln.*.nupkg
