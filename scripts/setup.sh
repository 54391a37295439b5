# shellcheck shell=bash
# Installs what a fresh Debian or Ubuntu machine lacks: system packages with apt, the rest from conda-forge into
# build/tools. Part of common.sh.

tools=${build:?}/tools

have() { command -v "$1" >/dev/null; }

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# apt_install PACKAGE...: fails if one is missing and cannot be installed.
apt_install() {
    local package missing=()
    for package; do
        [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    say "Installing with apt: ${missing[*]}"
    quietly as_root apt-get update || say "apt-get update failed; trying the package lists at hand"
    quietly as_root env DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
        "${missing[@]}" || {
        say "Could not install: ${missing[*]}"
        return 1
    }
}

require_packages() {
    apt_install "$@" || die "install the packages named above and run this command again.
Where your release has no LLVM 22, add the LLVM project's apt repository first."
}

# conda_install FOLDER PACKAGE...: fails if they cannot be installed into build/tools/FOLDER.
conda_install() {
    local prefix=$tools/$1 client
    shift
    for client in micromamba mamba conda; do
        have "$client" || continue
        say "Installing from conda-forge into $prefix: $*"
        quietly "$client" create --yes --prefix "$prefix" --override-channels --channel conda-forge "$@" && return
        rm -rf "$prefix"
    done
    say "Could not install these conda-forge packages (it takes micromamba, mamba or conda) into $prefix: $*"
    return 1
}

# apt_unpack FOLDER PACKAGE...: unpacks them, and what they need that is not installed, into build/tools/FOLDER.
# Installed drivers would become devices of every program on the machine.
apt_unpack() {
    local folder=$tools/$1 downloads=$tools/$1.new needed
    shift
    [[ ! -d $folder ]] || return 0
    say "Unpacking from apt into $folder: $*"
    quietly as_root apt-get update || say "apt-get update failed; trying the package lists at hand"
    mapfile -t needed < <(apt-get install --simulate --no-install-recommends "$@" | awk '/^Inst /{print $2}')
    rm -rf "$downloads"
    mkdir -p "$downloads"
    (cd "$downloads" && quietly apt-get download "$@" "${needed[@]}") || return
    extract_packages "$downloads" "$folder"
}

# extract_packages DOWNLOADS FOLDER: the folder appears only once it is whole.
extract_packages() {
    local package
    for package in "$1"/*.deb; do
        dpkg --extract "$package" "$1/root" || return
    done
    mv "$1/root" "$2"
    rm -r "$1"
}

have_shader_tools() { [[ -d $tools/shader/licenses ]]; }

install_shader_tools() {
    conda_install shader glslang=16.6 spirv-tools libvulkan-headers opencl-headers || return
    # Licences stay behind in the client's cache, which may be cleaned.
    local package unpacked
    for package in glslang spirv-tools; do
        unpacked=$(grep -ohP '"extracted_package_dir": "\K[^"]+' "$tools/shader/conda-meta/$package"-*.json)
        find "$unpacked/info/licenses" -type f -exec cat {} + >"$tools/shader/$package.txt" || return
    done
    mkdir "$tools/shader/licenses"
    mv "$tools"/shader/*.txt "$tools/shader/licenses"
}

have_cuda_tools() { [[ -x $tools/cuda/bin/ptxas ]]; }

require_native_tools() {
    require_packages cmake ninja-build g++ clang-22 lld-22 llvm-22-dev llvm-22-tools libzstd-dev zlib1g-dev \
        libsleef-dev libgtest-dev libgmock-dev patchelf
    # cuda-cuobjdump is the package that installs the text of NVIDIA's licence.
    have_cuda_tools ||
        conda_install cuda cuda-version=13.0 cuda-nvcc-tools cuda-nvcc-impl cuda-nvvm-tools cuda-nvdisasm \
            cuda-cuobjdump cuda-cudart-dev cuda-driver-dev ||
        say "Without them Kiln is built with no CUDA device."
    have_shader_tools || install_shader_tools || say "Without them Kiln is built with no Vulkan or OpenCL device."
}

# Mesa's lavapipe with Khronos' validation layer, and PoCL. Debian 12's own lavapipe computes wrongly.
find_software_drivers() {
    [[ -d $tools/vulkan ]] || conda_install vulkan mesa-lavapipe=26 vulkan-validation-layers libvulkan-loader || return
    [[ -d $tools/opencl ]] || conda_install opencl pocl-cpu=7.1 ocl-icd || return
    [[ ! -d $tools/loaders ]] || return 0
    # Only these go on the library path, so that the prefixes replace nothing else of the system's.
    mkdir "$tools/loaders"
    ln -s ../vulkan/lib/{libvulkan.so.1,libVkLayer_khronos_validation.so,libstdc++.so.6,libgcc_s.so.1} \
        ../opencl/lib/libOpenCL.so.1 "$tools/loaders"
}

# The system's Mesa drivers, among them AMD's RADV, whose compiler runs without a card.
find_mesa() {
    apt_unpack mesa mesa-vulkan-drivers
}

# Clang's libraries for the sanitizers and libFuzzer. Installing them would bring a 32-bit C library along.
require_sanitizers() {
    apt_unpack sanitizers libclang-rt-22-dev || die "the sanitizers need the package libclang-rt-22-dev."
}

have_dotnet() { have dotnet && [[ $(dotnet --list-sdks) =~ (^|$'\n')10\. ]]; }

use_own_dotnet() {
    [[ -x $tools/dotnet/lib/dotnet/dotnet ]] || return 1
    export DOTNET_ROOT=$tools/dotnet/lib/dotnet PATH=$tools/dotnet/lib/dotnet:$PATH
}

# Ubuntu packages the SDK; Debian does not.
require_dotnet() {
    have_dotnet || use_own_dotnet || apt_install dotnet-sdk-10.0 ||
        { conda_install dotnet dotnet-sdk=10.0 && use_own_dotnet; } ||
        die "install the .NET 10 SDK, put dotnet on the PATH and run this command again."
}

# Puts ispc on the PATH, or fails.
find_ispc() {
    PATH=$PATH:$tools/ispc/bin
    have ispc || conda_install ispc ispc
}

# A toolkit of the machine's own comes first.
use_cuda_tools() { PATH=$PATH:$tools/cuda/bin; }
