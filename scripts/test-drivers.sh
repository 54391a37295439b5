# shellcheck shell=bash disable=SC2154
# The test steps for Vulkan and OpenCL. Part of test.sh, whose variables and functions it uses.

# The drivers take a tenth of a second and more for each kernel, so by default they run these classes and methods only.
transfer_tests=(AliasingTests DeviceArrayTests StreamTests StreamFaultTests KeepTests SharingTests)
# What the table of known faults in docs/testing.md names, beyond the classes below.
known_fault_tests=(
    KnownFaultTests LayoutTests.{ABoolField,NestedPaddedFields,Int128Fields}'*'
    ControlFlowTests.{ContinueKeepsEarlierUpdates,LoopsMakeTheirExactNumberOfTrips}
    SpanTests.WritingToAnEmptySliceChangesNothing CacheTests.AnEditedCalleeIsCompiledAgain
    StaticTests.ChangedStaticsAreSeenByTheNextLaunch ShapeTests.{TwentyFiveMillionItems,ItemsOfVeryUnequalLength}
    LifetimeTests.QueuedWorkKeepsWhatIsDisposedOrCollected
)
sampled_tests=(
    "${transfer_tests[@]}" DeviceTests BoundsTests IntegerTests FloatingPointTests AtomicTests AllocationTests
    BarrierTests CollectiveTests GroupFaultTests ShaderGroupTests UnalignedWordTests SegmentTests HistogramTests
    RadixSortTests.{IntsAreSortedAtEverySize,EnumsOfOneByteTakeOnePass} "${known_fault_tests[@]}"
)

# Succeeds if the back ends and their software drivers are there, and otherwise reports the step as skipped.
with_software_drivers() {
    have_shader_tools && find_software_drivers && return
    echo "Skipped for lack of glslang or the software drivers: $1"
    skipped=$((skipped + 1))
    return 1
}

# validated API COMMAND...: fails also if the validation layer had anything to say.
validated() {
    local output=$scratch/validated status=0
    on_software "$@" >"$output" 2>&1 || status=$?
    cat "$output"
    ((status == 0)) && ! grep -qE 'Validation (Error|Warning)' "$output"
}

# suite_on API [CLASS|CLASS.METHOD...]
suite_on() {
    local name options=()
    for name in "${@:2}"; do
        [[ $name == *.* ]] || name+='.*'
        options+=(-method "*.$name")
    done
    options+=(-method- '*.TheDebugDevice*')
    validated "$1" suite "$1" release "${options[@]}"
}

dumping_spirv() { KILN_DUMP=$scratch/spirv "$@"; }

as_a_card() { KILN_SHARED_MEMORY=off "$@"; }

# Their versions of LLVM differ, so only one of them can work in a process.
on_both_drivers() { on_software vulkan env OCL_ICD_VENDORS="$tools/opencl/etc/OpenCL/vendors" "$@"; }

# Mesa's llvmpipe under EGL. It imports the memory only of a lavapipe of its own version.
find_opengl() {
    local lavapipe=("$tools"/vulkan/conda-meta/mesa-lavapipe-*.json)
    [[ ${lavapipe[0]} =~ lavapipe-([0-9.]+)- ]] || return
    [[ -d $tools/opengl ]] || conda_install opengl "mesa-llvmpipe=${BASH_REMATCH[1]}" libegl
}

with_opengl() {
    LD_LIBRARY_PATH=$LD_LIBRARY_PATH:$tools/opengl/lib LIBGL_ALWAYS_SOFTWARE=1 \
        __EGL_VENDOR_LIBRARY_DIRS=$tools/opengl/share/glvnd/egl_vendor.d "$@"
}

with_wide_addresses() { KILN_SHADER_WITHOUT=offsets "$@"; }

validate_dumped_spirv() {
    [[ -n $(find "$scratch/spirv" -name '*.spv' -print -quit) ]]
    find "$scratch/spirv" -name '*.spv' -print0 |
        xargs -0 -n 1 -P "$(nproc)" "$tools/shader/bin/spirv-val" --target-env vulkan1.2 --scalar-block-layout
}

bench_on() { dotnet "$(output_of Kiln.Bench)/Kiln.Bench.dll" "$@"; }

# driver_checks API GOOGLE_TEST_SUITE: all but the suite and the fuzzer.
driver_checks() {
    check "$1-card" as_a_card suite_on "$1" "${transfer_tests[@]}"
    check "$1-faults" validated "$1" "$build/native/lib/kiln-driver-tests" --gtest_filter="$2.*"
    check "$1-bench" validated "$1" bench_on gpu --device="$1" --check --no-ilgpu portable
}

compile_with_radv() {
    find_mesa
    on_radv bench_on radv "$@"
}

step_vulkan() {
    with_software_drivers vulkan || return 0
    check vulkan suite_on vulkan "${sampled_tests[@]}" MatrixTileTests.HalfMatricesOfAnyShapeAreMultiplied
    check vulkan-fuzz dumping_spirv validated vulkan fuzz --count 6 --device vulkan
    check spirv-val validate_dumped_spirv
    driver_checks vulkan Vulkan
    check radv compile_with_radv MatMul RayTracer
}

step_opencl() {
    with_software_drivers opencl || return 0
    check opencl suite_on opencl "${sampled_tests[@]}"
    check opencl-fuzz validated opencl fuzz --count 6 --device opencl
    driver_checks opencl OpenCl
    check both-drivers on_both_drivers "$build/native/lib/kiln-driver-tests" --gtest_filter='Both.*'
}

step_graphics() {
    with_software_drivers graphics || return 0
    if ! find_opengl; then
        echo "Skipped for lack of Mesa's OpenGL driver: graphics"
        skipped=$((skipped + 1))
        return
    fi
    check graphics validated vulkan with_opengl \
        dotnet "$(output_of Kiln.Graphics.Tests)/Kiln.Graphics.Tests.dll" -noLogo -noColor
}

step_vulkan-all() {
    with_software_drivers vulkan-all || return 0
    check vulkan-all suite_on vulkan
    check vulkan-fuzz dumping_spirv validated vulkan fuzz --count 100 --device vulkan
    check vulkan-wide with_wide_addresses validated vulkan fuzz --count 25 --device vulkan
    check spirv-val validate_dumped_spirv
    check radv compile_with_radv
}

step_opencl-all() {
    with_software_drivers opencl-all || return 0
    check opencl-all suite_on opencl
    check opencl-fuzz validated opencl fuzz --count 100 --device opencl
}
