# shellcheck shell=bash disable=SC2154
# The test steps for the samples. Part of test.sh, whose variables and functions it uses.

# shellcheck source=samples.sh
source "$root/scripts/samples.sh"

# small_sample NAME: runs it at a size that suits the simulator. Each sample checks its own answer against .NET's.
small_sample() {
    local arguments
    case $1 in
        AddArrays) arguments=(1003) ;;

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

step_samples() {
    check samples samples_on cpu
    check samples-pictures blur_reads_any_file
}

step_demo() { check demo samples_on cpu Mandelbrot; }

step_samples-all() {
    step_samples
    check samples-debug samples_on debug
    ! with_cuda "the samples in the simulator" || check samples-cuda simulated samples_on cuda
    with_software_drivers "the samples on Vulkan and OpenCL" || return 0
    check samples-vulkan validated vulkan samples_on vulkan
    check samples-opencl validated opencl samples_on opencl
}
