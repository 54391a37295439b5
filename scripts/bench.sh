#!/usr/bin/env bash
# Builds and runs the benchmarks. See docs/performance.md.
# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"

# One shared library of all ports for each gang width that this CPU has, without FMA as .NET does not contract.
build_ispc_ports() {
    local targets=(neon-i32x4 neon-i32x8) target port
    grep -qw avx2 /proc/cpuinfo && targets=(avx2-i32x8 avx2-i32x16)
    grep -qw avx512bw /proc/cpuinfo && targets=(avx512skx-{i32x8,i32x16,i16x32,i8x64})
    say "Building the ISPC ports for ${targets[*]}"
    rm -rf "$build/ispc"
    for target in "${targets[@]}"; do
        mkdir -p "$build/ispc/$target"
        for port in "$root"/bench/ispc/*.ispc; do
            ispc -O2 --pic --woff --opt=disable-fma --target="$target" "$port" -o "$build/ispc/$target/${port##*/}.o"
        done
        # The wide targets put the same mask helper into every object file.
        clang-22 -shared -Wl,--allow-multiple-definition "$build/ispc/$target"/*.o -lm -o "$build/ispc/$target.so"
    done
}

if [[ ${1:-} == startup ]]; then
    require_packages hyperfine
    "$root/scripts/package.sh"
    exec "$root/bench/startup.sh" "$build/packages"
fi

if [[ ${1:-} == accuracy ]]; then
    require_packages libmpfr6
    build_native kiln kiln_simulator
    build_dotnet tests/Kiln.Sweep
    measure=(dotnet "$(output_of Kiln.Sweep)/Kiln.Sweep.dll" accuracy --table "$root/docs/accuracy.md" "${@:2}")
    find_software_drivers || die "install the drivers named above and run this command again."
    "${measure[@]}" --device cpu
    simulated "${measure[@]}" --device cuda
    on_software vulkan "${measure[@]}" --device vulkan
    on_software opencl "${measure[@]}" --device opencl
    exit
fi

mode=cpu
if [[ ${1:-} =~ ^(cpu|gpu|blocks|images|objects|compile|instructions|software|radv)$ ]]; then
    mode=$1
    shift
fi

build_native kiln kiln_simulator
build_dotnet bench/Kiln.Bench
use_cuda_tools
bench=(dotnet "$(output_of Kiln.Bench)/Kiln.Bench.dll" "$mode" "$@")

case $mode in
    cpu)
        if find_ispc; then
            build_ispc_ports
            bench+=("--ispc=$build/ispc")
        fi
        KILN_CACHE=off "${bench[@]}" --chart="$build/performance.svg"
        ;;
    blocks)
        apt_install libopenblas0-pthread || say "The matrix rows will lack OpenBLAS"
        # This release takes its AVX2 kernels on processors that are newer than itself.
        ! grep -qw avx512vl /proc/cpuinfo || export OPENBLAS_CORETYPE=${OPENBLAS_CORETYPE:-SkylakeX}
        "${bench[@]}"
        ;;
    gpu | images | objects)
        "${bench[@]}"
        ;;
    compile)
        simulated "${bench[@]}"
        ;;
    software)
        find_software_drivers || die "install the drivers named above and run this command again."
        for api in opencl vulkan; do
            KILN_VALIDATE=0 on_software $api "${bench[@]:0:2}" gpu --device=$api "$@"
        done
        ;;
    radv)
        find_mesa || die "the table needs Mesa's Vulkan drivers."
        build_native kiln-pipeline
        on_radv "${bench[@]}"
        ;;
    instructions)
        have_cuda_tools || die "the instruction table needs the CUDA tools named above."
        rm -rf "$build/instructions"
        KILN_CACHE=off KILN_DUMP=$build/instructions simulated "${bench[@]}"
        ;;
esac
