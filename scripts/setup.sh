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

have_cuda_tools() { [[ -x $tools/cuda/bin/ptxas ]]; }

require_native_tools() {
    require_packages cmake ninja-build g++ clang-22 lld-22 llvm-22-dev llvm-22-tools libzstd-dev zlib1g-dev \
        libsleef-dev libgtest-dev libgmock-dev
    # cuda-cuobjdump is the package that installs the text of NVIDIA's licence.
    have_cuda_tools ||
        conda_install cuda cuda-version=13.0 cuda-nvcc-tools cuda-nvcc-impl cuda-nvvm-tools cuda-nvdisasm \
            cuda-cuobjdump cuda-cudart-dev cuda-driver-dev ||
        say "Without them Kiln is built for the CPU only."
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
