#!/usr/bin/env bash
# Packs the tests, the benchmark and a .NET runtime for a GPU machine that has only the driver.
# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"

work=$build/gpu-bundle
name=kiln-gpu-bundle
bundle=$work/$name
archive=$build/$name.tar.xz

lay_out_runtime() {
    local version folder
    read -r _ version folder < <(dotnet --list-runtimes | grep '^Microsoft.NETCore.App 10\.' | tail -n 1)
    folder=$(realpath "${folder//[][]/}/../..")
    mkdir -p "$bundle/dotnet"
    # Left out: debuggers' support, tracing and Visual Basic.
    tar -C "$folder" -ch --exclude={'libmscord*',createdump,'libcoreclrtraceptprovider*','*VisualBasic*'} \
        --ignore-failed-read dotnet host/fxr "shared/Microsoft.NETCore.App/$version" LICENSE.txt ThirdPartyNotices.txt |
        tar -C "$bundle/dotnet" -x
}

# The system's builds, which look for drivers in the usual folders. A machine with a driver may still lack a loader.
# NVIDIA's Vulkan driver does not start without EGL's.
lay_out_loaders() {
    local unpacked=$tools/system-loaders/usr
    apt_unpack system-loaders libvulkan1 ocl-icd-libopencl1 libegl1 libglvnd0 ||
        die "the GPU bundle needs the loaders named above."
    mkdir "$bundle/loaders"
    cp -L "$unpacked"/lib/*/{libvulkan.so.1,libOpenCL.so.1,libEGL.so.1,libGLdispatch.so.0} "$bundle/loaders"
    cp "$unpacked/share/doc/libvulkan1/copyright" "$bundle/licenses/Vulkan-Loader.txt"
    cp "$unpacked/share/doc/ocl-icd-libopencl1/copyright" "$bundle/licenses/ocl-icd.txt"
    cp "$unpacked/share/doc/libglvnd0/copyright" "$bundle/licenses/libglvnd.txt"
}

lay_out_programs() {
    local program
    mkdir -p "$bundle"/{programs,native}
    for program in Kiln.Tests Kiln.Fuzz Kiln.Bench; do
        tar -C "$(output_of $program)" -c --exclude={'*.so','*.so.*','*.xml','Microsoft.CodeAnalysis*'} . |
            tar -C "$bundle/programs" -x
    done
    copy_stripped_libraries "$bundle/native"
    (cd "$bundle/programs" && ln -s ../native/* .)
    copy_licenses "$bundle/licenses"
    lay_out_loaders
    cp "$root/THIRD-PARTY-NOTICES.md" "$root/scripts/gpu-bundle/run.sh" "$bundle"
    git -C "$root" describe --always --dirty >"$bundle/revision"
    quietly dotnet "$(output_of Kiln.Fuzz)/Kiln.Fuzz.dll" --seed 1 --count 100 --save "$bundle/fuzz"
}

# compress PART LEVEL TAR_ARGUMENT...: prints a piece of the archive, which is compressed again only if it changed.
# Pieces concatenate, as xz streams do, once tar's two closing blocks are cut off.
compress() {
    local piece=$work/$1.tar
    tar -C "$work" -c --blocking-factor=1 --sort=name --mtime=2025-01-01 --owner=0 --group=0 "${@:3}" |
        head -c -1024 >"$piece.new"
    if ! cmp -s "$piece.new" "$piece"; then
        xz --threads=0 --x86 --lzma2=preset="$2" --stdout "$piece.new" >"$piece.xz"
    fi
    mv "$piece.new" "$piece"
    cat "$piece.xz"
}

require_packages git xz-utils
build_native kiln
{ have_cuda_tools && have_shader_tools; } || die "the GPU bundle needs the tools named above."
build_dotnet Kiln.slnx

say "Packing"
rm -rf "$bundle"
lay_out_runtime
lay_out_programs
{
    compress runtime 2 $name/dotnet
    compress native 2 $name/native
    compress rest 2 --exclude=$name/{dotnet,native} $name
    head -c 1024 /dev/zero | xz
} >"$archive"

size=$(stat --format=%s "$archive")
((size < 55 << 20)) || die "$archive has $size bytes, and must stay under 55 MiB."
echo "$archive ($((size >> 20)) MiB). On the GPU machine: tar -xf $name.tar.xz && $name/run.sh"
