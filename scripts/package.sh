#!/usr/bin/env bash
# Writes the NuGet packages of the library and the tool, which need nothing on their user's machine but .NET.
# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"

[[ $* == '' || $* == --this-platform ]] || die "package takes no argument but --this-platform."
layout=$build/package-layout

# lay_out PLATFORM native|arm64
lay_out() {
    local runtime=$layout/runtimes/$1
    mkdir -p "$runtime/native" "$runtime/lib/net10.0"
    copy_stripped_libraries "$runtime/native" "$2"
    # Precompiled code spares every process the JIT's work before its first launch.
    quietly dotnet publish "$root/dotnet/Kiln.Cli" --runtime "$1" --no-self-contained -p:PublishReadyToRun=true \
        -p:UseAppHost=false -p:PackageLayout="$layout" --output "$layout/tools/$1"
    cp "$layout/tools/$1/Kiln.dll" "$runtime/lib/net10.0"
}

build_native kiln
have_cuda_tools || say "Warning: this package will have no CUDA device."
require_dotnet
rm -rf "$layout" "$build"/packages/Kiln.*.nupkg
copy_licenses "$layout/licenses"

if [[ $(uname -m) == aarch64 ]]; then
    lay_out linux-arm64 native
else
    lay_out linux-x64 native
    if [[ $# == 1 ]]; then
        say "This package will run on linux-x64 only."
    elif find_arm64_root; then
        build_arm64
        lay_out linux-arm64 arm64
    else
        say "Warning: apt has no arm64 packages here, so this package will not run on linux-arm64."
    fi
fi

say "Packing"
for project in Kiln Kiln.Cli; do
    quietly dotnet pack "$root/dotnet/$project" -p:PackageLayout="$layout"
done
ls "$build"/packages/Kiln.*.nupkg
