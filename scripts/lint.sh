#!/usr/bin/env bash
# Checks formatting and runs the static analysers. Reports all findings before it fails.
# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"

# sources PATTERN...: file names, each ended by a null byte.
sources() { git ls-files -z --cached --others --exclude-standard -- "$@"; }

lint_shell() { sources '*.sh' .ci/run | xargs -0 shellcheck; }

lint_cpp_format() { sources '*.c' '*.cpp' '*.h' | xargs -0 clang-format-22 --dry-run --Werror; }

# The folders of src/ may not include each other in a circle, and only src/system may use the operating system.
lint_layers() {
    git grep --untracked -E '^#include "' src |
        sed -E 's|^src/((backends/)?[a-z]+)/.*"((backends/)?[a-z]+)/.*|\1 \3|' | tsort >/dev/null || return
    ! git grep --untracked -E '#include <(sys/|linux/|unistd|dlfcn|link\.h|pthread|sched|fcntl|c?signal)' \
        -- src ':!src/system'
}

lint_cpp() {
    # The compile commands name the precompiled headers, so those have to exist.
    local headers
    configure_native || return
    mapfile -t headers < <(ninja -C "$build/native" -t targets all | sed -n 's/\.pch: .*/.pch/p')
    quietly ninja -C "$build/native" "${headers[@]}" || return
    # The hosts in tests/deployment include headers that only their test generates.
    sources '*.cpp' ':!tests/deployment' | xargs -0 -n 1 -P "$(nproc)" clang-tidy-22 --quiet -p "$build/native"
}

# dotnet format wraps no lines.
lint_csharp_width() { ! git grep --untracked -nP '^.{121,}' -- '*.cs'; }

lint_csharp() { dotnet format Kiln.slnx --verify-no-changes; }

cd "$root"
require_packages git shellcheck clang-format-22 clang-tidy-22
require_dotnet

failed=()
for linter in shell layers cpp_format cpp csharp_width csharp; do
    say "Linting: $linter"
    "lint_$linter" || failed+=("$linter")
done
((${#failed[@]} == 0)) || die "lint failed: ${failed[*]}"
say "Lint is clean"
