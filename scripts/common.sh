# shellcheck shell=bash
# Paths and build steps that the commands share.
set -euo pipefail
shopt -s inherit_errexit

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$root/build
simulator=$build/native/simulator
export DOTNET_NOLOGO=1 DOTNET_CLI_TELEMETRY_OPTOUT=1

say() { echo "== $*" >&2; }

die() {
    echo "build.sh: $*" >&2
    exit 1
}

# shellcheck source=setup.sh
source "$root/scripts/setup.sh"
# shellcheck source=arm64.sh
source "$root/scripts/arm64.sh"

# quietly COMMAND...: shows the command's output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) || {
        echo "$output" >&2
        return 1
    }
}

# configure_native [PRESET]
configure_native() {
    require_native_tools
    local required=ON
    have_cuda_tools || required=OFF
    (cd "$root" && quietly cmake --preset "${1:-release}" -DKILN_LIBDEVICE_REQUIRED=$required)
}

# build_preset PRESET FOLDER TARGET...
build_preset() {
    configure_native "$1"
    say "Building the $2 code (${*:3})"
    cmake --build "$build/$2" --parallel "$(nproc)" --target "${@:3}" -- --quiet >&2
}

# build_native TARGET...
build_native() { build_preset release native "$@"; }

# build_dotnet PROJECT [CONFIGURATION]
build_dotnet() {
    require_dotnet
    say "Building $1 (${2:-Release})"
    quietly dotnet build "$root/$1" --configuration "${2:-Release}"
}

# output_of PROJECT_NAME [release|debug]: the folder that build_dotnet fills.
output_of() { echo "$build/dotnet/bin/$1/${2:-release}"; }

# copy_stripped_libraries FOLDER [native|arm64]: the native files as they are shipped.
copy_stripped_libraries() {
    cp "$build/${2:-native}"/lib/*.so* "$1"
    llvm-strip-22 "$1/libkiln.so"
}

# copy_licenses FOLDER: Kiln's, and those of all that the native files contain.
copy_licenses() {
    mkdir -p "$1"
    cp "$root/LICENSE" "$1/Kiln.txt"
    cp /usr/share/doc/llvm-22-dev/copyright "$1/LLVM.txt"
    cp /usr/share/doc/libsleef-dev/copyright "$1/SLEEF.txt"
    cp /usr/share/doc/zlib1g-dev/copyright "$1/zlib.txt"
    cp /usr/share/doc/libzstd-dev/copyright "$1/Zstandard.txt"
    # Debian's notices refer to this text rather than quote it.
    cp /usr/share/common-licenses/Apache-2.0 "$1/Apache-2.0.txt"
    if have_shader_tools; then
        cp "$tools/shader/licenses/glslang.txt" "$1/glslang.txt"
        cp "$tools/shader/licenses/spirv-tools.txt" "$1/SPIRV-Tools.txt"
    fi
    if have_cuda_tools; then
        cp "$tools/cuda/LICENSE" "$1/NVIDIA-CUDA.txt"
    fi
}

# simulated COMMAND...
simulated() { LD_LIBRARY_PATH=$simulator${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} "$@"; }

# on_software vulkan|opencl COMMAND...: with lavapipe or PoCL as the only driver of either API. Their versions of LLVM
# crash in one process. KILN_VALIDATE=0 leaves out Vulkan's validation layer, for timing.
on_software() {
    local drivers=/dev/null vendors=$tools/opencl/etc/OpenCL/vendors
    [[ $1 == opencl ]] || drivers=$tools/vulkan/share/vulkan/icd.d vendors=$tools/loaders
    shift
    local layers=VK_LAYER_KHRONOS_validation
    [[ ${KILN_VALIDATE:-1} != 0 ]] || layers=
    LD_LIBRARY_PATH=${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$tools/loaders \
        VK_DRIVER_FILES=$drivers OCL_ICD_VENDORS=$vendors \
        VK_LAYER_PATH=$tools/vulkan/share/vulkan/explicit_layer.d VK_INSTANCE_LAYERS=$layers \
        VK_KHRONOS_VALIDATION_VALIDATE_SYNC=true VK_KHRONOS_VALIDATION_CHECK_SHADERS_CACHING=false \
        MESA_SHADER_CACHE_DIR=${MESA_SHADER_CACHE_DIR:-$build/driver-cache} \
        POCL_CACHE_DIR=${POCL_CACHE_DIR:-$build/driver-cache/pocl} POCL_MEMORY_LIMIT=4 "$@"
}

# on_mesa DRIVER COMMAND...: with one of the drivers that find_mesa unpacks, such as radeon or lvp.
on_mesa() {
    local libraries=("$tools"/mesa/usr/lib/*-linux-gnu) manifest=$tools/mesa/$1.json
    printf '{"file_format_version": "1.0.0", "ICD": {"api_version": "1.3.0", "library_path": "libvulkan_%s.so"}}\n' \
        "$1" >"$manifest"
    LD_LIBRARY_PATH=${libraries[0]} VK_ICD_FILENAMES=$manifest VK_DRIVER_FILES=$manifest MESA_SHADER_CACHE_DISABLE=true \
        "${@:2}"
}

# on_radv COMMAND...: runs it with AMD's compiler for a card that need not be there, and with kiln-pipeline at hand.
on_radv() {
    PATH=$PATH:$build/native/lib RADV_FORCE_FAMILY=navi21 on_mesa radeon "$@"
}
