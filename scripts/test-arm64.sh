# shellcheck shell=bash disable=SC2154
# The test steps for linux-arm64, under qemu-user. Part of test.sh, whose variables and functions it uses.

emulate=$root/tests/arm64/emulate.sh

lay_out_arm64_dotnet() {
    local folder=$tools/dotnet-arm64
    [[ ! -x $folder/dotnet ]] || return 0
    quietly dotnet msbuild "$root/tests/arm64/Runtime.csproj" -restore -target:LayOut -p:Destination="$folder" || return
    local runtimes=("$folder"/shared/*/*)
    clang-22 --target=aarch64-linux-gnu --sysroot="$arm64_root" -fuse-ld=lld-22 -Wall -Wextra -Werror \
        "$root/tests/arm64/dotnet.c" -L "${runtimes[0]}" -lhostfxr -Wl,-rpath,"\$ORIGIN${runtimes[0]#"$folder"}" \
        -o "$folder/dotnet"
}

# Succeeds if arm64 programs can be built and emulated, and otherwise reports the named tests as skipped.
with_arm64() {
    [[ $(uname -m) == x86_64 ]] && find_arm64_root && apt_unpack qemu qemu-user && lay_out_arm64_dotnet && return
    echo "Skipped for lack of Debian's arm64 packages or qemu-user on x86-64: $*"
    skipped=$((skipped + 1))
    return 1
}

# on_arm64 PROJECT [ARGUMENT...]: its portable assemblies, with the cross-built library.
on_arm64() {
    local copy=$scratch/arm64-$1
    build_arm64
    cp -rT "$(output_of "$1")" "$copy"
    rm "$copy"/*.so
    cp "$build"/arm64/lib/*.so "$copy"
    KILN_TEST_DEVICES=cpu "$emulate" "$copy/$1.dll" "${@:2}"
}

step_arm64() {
    with_arm64 "the package on linux-arm64" || return 0
    pack_once
    check arm64 "$root/tests/deployment/arm64.sh" "$build/packages" "$emulate" "$arm64_root"
}

step_arm64-all() {
    with_arm64 "the suite on linux-arm64" || return 0
    check arm64-suite on_arm64 Kiln.Tests -noLogo -noColor
}
