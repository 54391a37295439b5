# shellcheck shell=bash
# Cross-builds the native library for linux-arm64 from Debian's packages. Part of common.sh.

arm64_root=${tools:?}/arm64

# An apt of its own, for which nothing is installed, leaves the machine's architectures and packages as they are.
arm64_apt() {
    local state=$arm64_root.new/apt
    mkdir -p "$state/lists/partial" "$state/cache"
    touch "$state/status"
    apt-get -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Acquire::Languages=none \
        -o "Dir::State::Lists=$state/lists" -o "Dir::State::status=$state/status" -o "Dir::Cache=$state/cache" "$@"
}

# Unpacks the headers and libraries into build/tools/arm64, or fails.
find_arm64_root() {
    [[ ! -d $arm64_root ]] || return 0
    local downloads=$arm64_root.new needed link
    say "Unpacking arm64 packages from apt into $arm64_root"
    rm -rf "$downloads"
    quietly arm64_apt update || say "apt-get update failed; trying the package lists that came"
    mapfile -t needed < <(arm64_apt install --simulate --no-install-recommends \
        "libstdc++-$(g++ -dumpversion)-dev" zlib1g-dev libzstd-dev libsleef-dev | awk '/^Inst lib|^Inst (linux|zlib)/{print $2}')
    ((${#needed[@]})) || return
    # Of LLVM only the archives and headers are needed, and none of the tools that they depend on.
    (cd "$downloads" && quietly arm64_apt download llvm-22-dev "${needed[@]}") || return
    extract_packages "$downloads" "$arm64_root" || return
    while IFS= read -r -d '' link; do
        ln -sfnr "$arm64_root$(readlink "$link")" "$link"
    done < <(find "$arm64_root" -lname '/*' -print0)
}

build_arm64() { build_preset arm64 arm64 kiln; }
