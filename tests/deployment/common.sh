# shellcheck shell=bash
# Copies this folder's projects out of the checkout, and installs the tool from the packages in the folder $1.
set -euo pipefail

packages=$(realpath "$1")
version=$(basename "$packages"/Kiln.Cli.*.nupkg .nupkg)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
work="$scratch/projets de Zoë"
cp -r "$(dirname "${BASH_SOURCE[0]}")" "$work"
cd "$work"
ln -s "$packages" feed

# NuGet never reads a version twice, so Kiln's own packages must not stay with those that are kept between runs.
export NUGET_PACKAGES=$packages/../test-packages KilnVersion=${version#Kiln.Cli.} KILN_CACHE=$scratch/cache
[[ $NUGET_PACKAGES/kiln.compute -nt $packages/$version.nupkg ]] || rm -rf "$NUGET_PACKAGES"/kiln.*

install_tool() {
    dotnet tool install Kiln.Cli --tool-path "$scratch/tool" --source feed >/dev/null
    PATH=$scratch/tool:$PATH
}

fail() {
    printf '%s\n' "$@"
    exit 1
}

# expect STATUS PATTERN COMMAND...: the command ends so, and its output, which is left in $output, matches.
expect() {
    local status=0
    output=$("${@:3}" 2>&1) || status=$?
    [[ $status == "$1" && $output =~ $2 ]] || fail "${*:3}" "should end with $1 and match '$2', but gave $status:" "$output"
}

build() { dotnet "$@" --configuration Release --verbosity quiet --tl:off -p:UseSharedCompilation=false; }

# prints_expected COMMAND...: which runs the project Precompiled.
prints_expected() {
    expect 0 '' "$@"
    diff <(head -n "$(wc -l <Precompiled/expected.txt)" <<<"$output") Precompiled/expected.txt
}
