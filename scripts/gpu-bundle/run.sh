#!/usr/bin/env bash
# Tests and times Kiln on this machine's GPUs. Needs only their drivers; uses nvcc if it is there.
set -uo pipefail

usage() {
    cat >&2 <<'USAGE'
usage: run.sh [OPTION...] [STEP...]

Steps, by default the first three:
  suite       the conformance suite on every GPU
  fuzz        saved kernels of the fuzzer on every GPU
  bench       the GPU benchmark
  cpu-suite   the conformance suite and the saved kernels on the CPU
  cpu-bench   the CPU benchmark

  --out FOLDER       where report.md and full.log go (default: kiln-report)
  --seconds N        the time for all steps; one that runs out of its part fails (default: 470)
  --device NAME      only this device, such as vulkan or cuda:1; may be repeated (default: every GPU through each
                     of CUDA, Vulkan and OpenCL that reaches it)
  --tests PATTERN    only the test classes that match, such as '*Stream*'
  --workload NAME    only this workload; may be repeated
  --check            tiny benchmark inputs, to check that everything runs
  --no-ilgpu         leave ILGPU out of the benchmark
USAGE
    exit 2
}

bundle=$(cd "$(dirname "$0")" && pwd)
out=kiln-report seconds=470 steps=() gpus=() test_options=() bench_options=() failures=0
while (($#)); do
    case $1 in
        --out) out=${2:?}; shift ;;
        --seconds) seconds=${2:?}; shift ;;
        --device) gpus+=("${2:?}"); shift ;;
        --tests) test_options+=(-class "${2:?}"); shift ;;
        --workload) bench_options+=("${2:?}"); shift ;;
        --check | --no-ilgpu) bench_options+=("$1") ;;
        suite | fuzz | bench | cpu-suite | cpu-bench) steps+=("$1") ;;
        *) usage ;;
    esac
    shift
done
((${#steps[@]})) || steps=(suite fuzz bench)

mkdir -p "$out" && : >"$out/full.log" || exit
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export DOTNET_ROOT=$bundle/dotnet PATH=$bundle/dotnet:$PATH:/usr/local/cuda/bin KILN_CACHE=${KILN_CACHE:-$scratch/cache}

list_devices() { dotnet "$bundle/programs/Kiln.Bench.dll" devices 2>&1; }

# Containers often get a driver's libraries without the loaders, or without the files that lead loaders to them.
find_drivers() {
    local installed loader nvidia=/usr/local/nvidia/share
    installed=$(PATH=$PATH:/sbin ldconfig -p)
    mkdir "$scratch/loaders"
    for loader in "$bundle"/loaders/*; do
        [[ $installed == *"${loader##*/} "* ]] || ln -s "$loader" "$scratch/loaders"
    done
    export LD_LIBRARY_PATH=${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$scratch/loaders

    if [[ -z ${OCL_ICD_VENDORS:-} ]] && ! compgen -G '/etc/OpenCL/vendors/*.icd' >/dev/null; then
        export OCL_ICD_VENDORS=libnvidia-opencl.so.1
    fi
    if [[ -f $nvidia/vulkan/icd.d/nvidia_icd.json ]] && ! grep -q '^- vulkan:.*\[hardware\]' <<<"$(list_devices)"; then
        export VK_DRIVER_FILES=$nvidia/vulkan/icd.d/nvidia_icd.json
        export __EGL_VENDOR_LIBRARY_FILENAMES=$nvidia/glvnd/egl_vendor.d/10_nvidia.json
    fi
}

# run TITLE PROGRAM ARGUMENT...: one section of the report. A hung program leaves time for the steps after it.
run() {
    local start=$SECONDS status=0 limit=$(((seconds - SECONDS) / (runs_left-- > 1 ? 2 : 1)))
    timeout --kill-after=5 $((limit > 0 ? limit : 1)) dotnet "$bundle/programs/$2.dll" "${@:3}" \
        >"$scratch/output" 2>&1 || status=$?
    cat "$scratch/output" >>"$out/full.log"

    local verdict=passed
    ((status == 0)) || verdict="FAILED with status $status" failures=$((failures + 1))
    ((status != 124)) || verdict="FAILED, out of time"
    printf '\n## %s: %s (%d s)\n\n' "$1" "$verdict" $((SECONDS - start))
    if [[ $2 == Kiln.Bench ]]; then
        cat "$scratch/output"
    else
        tail -n $((status == 0 ? 3 : 60)) "$scratch/output" | sed 's/^/    /'
    fi
}

suite() { KILN_TEST_DEVICES=$1 run "Conformance suite on $1" Kiln.Tests -noLogo -noColor "${test_options[@]}"; }

fuzz() { run "Fuzzer's kernels on $1" Kiln.Fuzz --load "$bundle/fuzz" --device "$1"; }

bench() { run "Benchmark on $1" Kiln.Bench gpu --device="$1" "${bench_options[@]}"; }

report() {
    local devices step gpu
    printf '# Kiln %s, %s\n\n' "$(<"$bundle/revision")" "$(date -u +%F)"
    devices=$(list_devices)
    echo "$devices"
    nvidia-smi --query-gpu=driver_version --format=csv,noheader 2>/dev/null | sed -n '1s/^/- NVIDIA driver /p'
    nvcc --version 2>/dev/null | sed -n 's/^Cuda compilation tools,/- nvcc/p'
    ((${#gpus[@]})) ||
        mapfile -t gpus < <(grep -oP '^- \K(cuda:\d+|(vulkan|opencl):\d+(?=:.*\[hardware\]))' <<<"$devices")

    runs_left=0
    for step in "${steps[@]}"; do
        case $step in
            cpu-suite) runs_left=$((runs_left + 2)) ;;
            cpu-bench) runs_left=$((runs_left + 1)) ;;
            *) runs_left=$((runs_left + ${#gpus[@]})) ;;
        esac
    done
    for step in "${steps[@]}"; do
        if [[ $step != cpu-* ]] && ((${#gpus[@]} == 0)); then
            printf '\n## %s: FAILED, no GPU\n' "$step"
            failures=$((failures + 1))
            continue
        fi
        case $step in
            suite | fuzz | bench) for gpu in "${gpus[@]}"; do "$step" "$gpu"; done ;;
            cpu-suite) suite cpu; fuzz cpu ;;
            cpu-bench) run "CPU benchmark" Kiln.Bench cpu "${bench_options[@]}" ;;
        esac
    done
    printf '\n%d of the sections failed; %d s in all.\n' "$failures" "$SECONDS"
    ((failures == 0))
}

find_drivers
report | tee "$out/report.md"
