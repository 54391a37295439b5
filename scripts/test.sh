#!/usr/bin/env bash
# Runs every test, or the steps that are named. Logs go to build/test-logs.
# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"

logs=$build/test-logs
passed=0 failed=0 skipped=0

# check NAME COMMAND...: counts as one test, or as many as the command's test runner reports.
check() {
    local name=$1 log=$logs/$1.log start=$SECONDS status=0 total=1 failures=0 skips=0
    # In the background, because a command whose status is tested would run without errexit.
    "${@:2}" >"$log" 2>&1 &
    wait $! || status=$?

    local summary
    summary=$(tail -n 40 "$log")
    if [[ $summary =~ Total:\ ([0-9]+),\ Errors:\ [0-9]+,\ Failed:\ ([0-9]+),\ Skipped:\ ([0-9]+) ]]; then
        total=${BASH_REMATCH[1]} failures=${BASH_REMATCH[2]} skips=${BASH_REMATCH[3]}
    elif [[ $summary == *'Total: 0'* ]]; then
        total=0
    elif [[ $summary =~ ([0-9]+)\ passed,\ ([0-9]+)\ failed$ ]]; then
        total=$((BASH_REMATCH[1] + BASH_REMATCH[2])) failures=${BASH_REMATCH[2]}
    elif [[ $summary =~ ([0-9]+)\ tests\ failed\ out\ of\ ([0-9]+) ]]; then
        total=${BASH_REMATCH[2]} failures=${BASH_REMATCH[1]} skips=$(grep -c '\*\*\*Skipped' "$log" || true)
    fi
    local passes=$((total - failures - skips))
    if ((failures == 0 && (status != 0 || total == 0))); then
        failures=1 passes=$((total > 1 ? passes : 0))
    fi
    ((failures == 0)) || tail -n 200 "$log"
    ((skips == 0)) || grep -E '\[SKIP\]|\*\*\*Skipped' "$log" || true
    printf '%-14s %5d ok %4d bad %4d skipped %5d s\n' "$name" "$passes" "$failures" "$skips" $((SECONDS - start))
    passed=$((passed + passes)) failed=$((failed + failures)) skipped=$((skipped + skips))
}

# Succeeds if Kiln was built with its CUDA back end, and otherwise reports the named tests as skipped.
with_cuda() {
    have_cuda_tools && return
    echo "Skipped for lack of the CUDA tools: $*"
    skipped=$((skipped + 1))
    return 1
}

# suite DEVICE release|debug [RUNNER_OPTION...]
suite() { KILN_TEST_DEVICES=$1 dotnet "$(output_of Kiln.Tests "$2")/Kiln.Tests.dll" -noLogo -noColor "${@:3}"; }

suite_dumping_ptx() { KILN_CACHE=off KILN_DUMP=$scratch/dump simulated suite cuda "$1"; }

assemble_dumped_ptx() {
    local architecture targets distinct=$scratch/distinct-ptx
    # One test's inline PTX is wrong on purpose.
    find "$scratch/dump" -name '*.ptx' ! -name '*TextThatTheDriverRejects*' -exec sha256sum {} + |
        sort -u -k 1,1 | cut -d ' ' -f 3 >"$distinct"
    [[ -s $distinct ]]
    for architecture in sm_75 sm_90 sm_120; do
        # A few tests compile for a later architecture than the simulator's.
        [[ $architecture == sm_75 ]] && targets=sm_75 || targets=sm_
        xargs -a "$distinct" grep -l "^\.target $targets" >"$distinct.suited"
        echo "Assembling $(wc -l <"$distinct.suited") kernels for $architecture"
        xargs -a "$distinct.suited" -n 1 -P "$(nproc)" timeout --verbose 300 "$tools/cuda/bin/ptxas" -arch=$architecture -o /dev/null
    done
}

run_bundle() {
    "$root/scripts/gpu-bundle.sh"
    tar -xf "$build/kiln-gpu-bundle.tar.xz" -C "$scratch"
    # As bare as this machine gets: no variable leads to its .NET or to its CUDA tools.
    env -i PATH=/usr/bin:/bin LD_LIBRARY_PATH="$simulator" \
        "$scratch/kiln-gpu-bundle/run.sh" --out "$scratch/report" --check --no-ilgpu --tests '*Stream*'
    grep -q 'Mean, portable' "$scratch/report/report.md"
}

step_native() { check native ctest --test-dir "$build/native" --parallel "$(nproc)" --output-on-failure; }

step_cpu() {
    check cpu suite cpu release
    check cpu-debug-il suite cpu debug
}

step_cuda() {
    with_cuda "the suite in the simulator, and assembling its kernels with ptxas" || return 0
    check cuda suite_dumping_ptx release
    check ptxas assemble_dumped_ptx
}

# shellcheck source=test-fuzz.sh
source "$root/scripts/test-fuzz.sh"

# shellcheck source=test-drivers.sh
source "$root/scripts/test-drivers.sh"

pack_once() {
    [[ ! -e $scratch/packed ]] || return 0
    touch "$scratch/packed"
    check pack "$root/scripts/package.sh"
}

step_package() {
    pack_once
    check package "$root/tests/package/run.sh" "$build"/packages/Kiln.Compute.*.nupkg
    local outside=$root/tests/deployment packages=$build/packages name samples=()
    for name in $(sample_names); do samples+=("$(output_of "$name")/$name.dll"); done
    check tool "$outside/check.sh" "$packages" "${samples[@]}"
    check script small_script
    if with_cuda "precompiled and exported kernels on GPUs" && with_software_drivers "the same"; then
        check precompiled simulated "$outside/precompiled.sh" "$packages" cuda
        check export simulated on_software opencl "$outside/export.sh" "$packages" "$tools"
    else
        check precompiled "$outside/precompiled.sh" "$packages"
        check export "$outside/export.sh" "$packages"
    fi
}

# shellcheck source=test-sweep.sh
source "$root/scripts/test-sweep.sh"

# shellcheck source=test-stress.sh
source "$root/scripts/test-stress.sh"

# shellcheck source=test-samples.sh
source "$root/scripts/test-samples.sh"

# shellcheck source=test-arm64.sh
source "$root/scripts/test-arm64.sh"

step_manual() { check manual dotnet "$(output_of Kiln.Manual)/Kiln.Manual.dll" -noLogo -noColor; }

step_bench() {
    local bench=(dotnet "$(output_of Kiln.Bench)/Kiln.Bench.dll")
    check bench-cpu "${bench[@]}" cpu --check
    check bench-blocks "${bench[@]}" blocks --check
    check bench-images "${bench[@]}" images --check
    with_cuda "the GPU benchmark in the simulator" || return 0
    use_cuda_tools
    check bench-gpu simulated "${bench[@]}" gpu --check --no-ilgpu
    check instructions "$root/scripts/bench.sh" instructions Saxpy MatMul
}

step_bundle() {
    with_cuda "the GPU bundle" || return 0
    check bundle run_bundle
}

(($#)) || set -- native cpu cuda vulkan opencl graphics fuzz sweep stress package arm64 samples manual bench bundle
for step; do
    declare -F "step_$step" >/dev/null || die "there is no test step named '$step'."
done

build_native all
build_dotnet Kiln.slnx
build_dotnet tests/Kiln.Tests Debug

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export KILN_CACHE=$scratch/cache
mkdir -p "$logs"
for step; do
    "step_$step"
done

echo "$passed passed, $failed failed$( ((skipped == 0)) || echo ", $skipped skipped")"
((failed == 0))
