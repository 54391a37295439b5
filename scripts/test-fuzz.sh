# shellcheck shell=bash disable=SC2154
# The fuzzers' steps. Part of test.sh, whose variables and functions it uses.

fuzz() { dotnet "$(output_of Kiln.Fuzz)/Kiln.Fuzz.dll" --seed 1 "$@"; }

step_fuzz() {
    check fuzz-cpu fuzz --count 250 --device cpu
    with_cuda "the fuzzer in the simulator" || return 0
    check fuzz-cuda simulated fuzz --count 60 --device cuda
}

step_fuzz-all() {
    KILN_CACHE=off check fuzz-cpu fuzz --count 55000 --device cpu
    with_cuda "the fuzzer in the simulator" && KILN_CACHE=off check fuzz-cuda simulated fuzz --count 2100 --device cuda
    with_software_drivers fuzz-all || return 0
    KILN_CACHE=off check vulkan-fuzz validated vulkan fuzz --count 2100 --device vulkan
    KILN_CACHE=off check opencl-fuzz validated opencl fuzz --count 2100 --device opencl
}

# The seeds are the recordings of generated kernels, and what those compile to.
write_corpus() {
    local corpus=$scratch/corpus
    KILN_DUMP=$scratch/recorded fuzz --count 60 --width 1
    mkdir -p "$corpus"/{cil,recording}
    cp "$scratch"/recorded/*recording.bin "$corpus/cil"
    cp "$scratch"/recorded/*recording.bin "$corpus/recording"
    "$build/native/lib/kiln-libfuzzer" --seeds="$corpus"
}

run_libfuzzer() {
    TMPDIR=$scratch "$build/native/lib/kiln-libfuzzer" "--$1" "$scratch/corpus/$1" \
        -max_total_time="${KILN_FUZZ_SECONDS:-120}" -timeout=20 -artifact_prefix="$logs/libfuzzer-$1-"
}

step_libfuzzer() {
    local target
    require_sanitizers
    build_native kiln-libfuzzer
    check corpus write_corpus
    for target in cil recording cache image; do
        check "libfuzzer-$target" run_libfuzzer $target
    done
}
