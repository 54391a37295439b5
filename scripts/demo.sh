#!/usr/bin/env bash
# Builds and runs a sample: the one that is named, or else the Mandelbrot set.
# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"
# shellcheck source=samples.sh
source "$root/scripts/samples.sh"

[[ ${1:-} =~ ^[[:alpha:]] ]] || set -- Mandelbrot "$build/mandelbrot.png" "$@"
names=$(sample_names && script_names)
name=$(grep --ignore-case --line-regexp --fixed-strings -- "$1" <<<"$names") ||
    die "there is no sample named '$1'. There are: ${names//$'\n'/, }."

if [[ -f $root/samples/$name/$name.fsx ]]; then
    require_dotnet
    "$root/scripts/package.sh" --this-platform >&2
    run_script "$name" "${@:2}"
else
    build_native kiln
    build_dotnet "samples/$name"
    run_sample "$name" "${@:2}"
fi
