# shellcheck shell=bash disable=SC2154
# The test steps that try to break Kiln: docs/testing.md. Part of test.sh, whose variables and functions it uses.

stress() { dotnet "$(output_of Kiln.Stress)/Kiln.Stress.dll" "$@"; }

# stress_everywhere NAME [--full]
stress_everywhere() {
    local api
    check "$1-cpu" stress "${@:2}" cpu
    if with_cuda "$1 in the simulator"; then
        check "$1-cuda" simulated stress "${@:2}" cuda
    fi
    with_software_drivers "$1 on Vulkan and OpenCL" || return 0
    for api in vulkan opencl; do
        KILN_VALIDATE=0 check "$1-$api" on_software $api stress "${@:2}" $api
    done
}

step_stress() { stress_everywhere stress; }

step_stress-all() { stress_everywhere stress-all --full; }

# LLVM's libraries are not instrumented, and would trip over what the allocators in its headers poison.
export ASAN_OPTIONS=allow_user_poisoning=0 UBSAN_OPTIONS=print_stacktrace=1
export ASAN_SYMBOLIZER_PATH=/usr/bin/llvm-symbolizer-22

# The suite with the instrumented library. .NET has its own use for signals, and frees little before it exits.
suite_under_asan() {
    local copy=$scratch/asan runtime=("$tools"/sanitizers/usr/lib/llvm-22/lib/clang/22/lib/linux/libclang_rt.asan-"$(uname -m)".so)
    cp -r "$(output_of Kiln.Tests)" "$copy"
    cp "$build/asan/lib/libkiln.so" "$copy"
    KILN_TEST_DEVICES=$1 KILN_CACHE=off LD_PRELOAD=${runtime[0]} \
        ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0:handle_segv=0:handle_sigfpe=0:use_sigaltstack=0 \
        dotnet "$copy/Kiln.Tests.dll" -noLogo -noColor
}

step_asan() {
    require_sanitizers
    say "Building the native code with AddressSanitizer and UBSan"
    (cd "$root" && quietly cmake --preset asan -DKILN_LIBDEVICE_REQUIRED=OFF && quietly cmake --build --preset asan)
    check asan ctest --test-dir "$build/asan" --parallel "$(nproc)" --output-on-failure
    check asan-suite suite_under_asan cpu
}

step_tsan() {
    require_sanitizers
    build_native kiln_thread_tests
    TSAN_OPTIONS="halt_on_error=1 external_symbolizer_path=$ASAN_SYMBOLIZER_PATH" \
        check tsan "$build/native/tests/threads/kiln_thread_tests" --gtest_repeat=5 --gtest_brief=1
}
