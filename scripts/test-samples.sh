# shellcheck shell=bash disable=SC2154
# The test steps for the samples. Part of test.sh, whose variables and functions it uses.

# shellcheck source=samples.sh
source "$root/scripts/samples.sh"

# small_sample NAME: runs it at a size that suits the simulator. Each sample checks its own answer against .NET's.
small_sample() {
    local arguments
    case $1 in
        AddArrays | KMeans | SplatSort) arguments=(1003) ;;
        FilterBank) arguments=(19 4) ;;
        OptionBook | OptionBookMpi) arguments=(5 101) ;;

        Mandelbrot) arguments=("$scratch/mandelbrot.png" 203 150) ;;
        Blur) arguments=("$root/tests/pictures/invisible-red.png" "$scratch/blurred.png" 5) ;;
        PathTracer) arguments=("$scratch/path-tracer.jpg" 45 25 2) ;;
        RayMarcher) arguments=("$scratch/ray-marcher.png" 45 25) ;;
        *) die "scripts/test-samples.sh has no small size for the sample $1." ;;
    esac
    SAMPLE_SECONDS=0 run_sample "$1" "${arguments[@]}"
}

# samples_on DEVICE [NAME...]
samples_on() {
    local name names=("${@:2}") good=0 bad=0
    ((${#names[@]})) || mapfile -t names < <(sample_names)
    for name in "${names[@]}"; do
        if KILN_DEVICE=$1 small_sample "$name"; then good=$((good + 1)); else bad=$((bad + 1)); fi
    done
    echo "$good passed, $bad failed"
    ((bad == 0))
}

# The files of tests/pictures hold one picture in several ways, which must make no difference.
blur_reads_any_file() {
    local pictures=$root/tests/pictures file
    blur() { KILN_DEVICE=debug SAMPLE_SECONDS=0 run_sample Blur "$pictures/$1" "$scratch/blurred-$1.png" 3 2>&1; }
    for file in grey.png colour-16-bit.png turned-by-exif.jpg invisible-{red,green}.png; do blur "$file" || return; done
    cmp "$scratch"/blurred-{grey.png,colour-16-bit.png}.png &&
        cmp "$scratch"/blurred-{grey.png,turned-by-exif.jpg}.png &&
        cmp "$scratch"/blurred-invisible-{red,green}.png.png &&
        [[ $(blur cut-short.png) == *"cut short"* && $(blur missing.png) == "Cannot open"* ]]
}

refused_arguments() {
    local arguments output status
    for arguments in 0 ten 99999999999 '1 2'; do
        status=0
        # shellcheck disable=SC2086
        output=$(run_sample AddArrays $arguments 2>&1) || status=$?
        echo "$output"
        [[ $status == 2 && $output == *"'${arguments#* }'"*'usage: AddArrays'* ]]
    done
}

# The F# script takes Kiln from the package, so this follows the step that packs it.
small_script() { run_script Integrate 1003; }

# Builds a copy of the samples outside the checkout, where they take Kiln from the package, and runs them.
packaged_samples() {
    local name restored
    restored=$(dotnet nuget locals global-packages --list)
    cp -r "$root/samples" "$scratch/samples"
    for name in $(sample_names); do
        with_package "${restored#* }" quietly dotnet build "$scratch/samples/$name" --configuration Release \
            --output "$scratch/samples/bin/$name"
    done
    packaged_output=$scratch/samples/bin samples_on cpu
}

# samples_and_script_on DEVICE
samples_and_script_on() { KILN_DEVICE=$1 small_script && samples_on "$1"; }

step_samples() {
    check samples samples_on cpu
    check samples-pictures blur_reads_any_file
    check samples-usage refused_arguments
    ! with_cuda "the samples in the simulator" || check samples-cuda simulated samples_on cuda FilterBank OptionBook
}

step_demo() { check demo samples_on cpu Mandelbrot; }

step_samples-all() {
    pack_once
    check samples-packed packaged_samples
    check samples samples_and_script_on cpu
    check samples-debug samples_and_script_on debug
    ! with_cuda "the samples in the simulator" || check samples-cuda simulated samples_and_script_on cuda
    with_software_drivers "the samples on Vulkan and OpenCL" || return 0
    check samples-vulkan validated vulkan samples_and_script_on vulkan
    check samples-opencl validated opencl samples_and_script_on opencl
}
