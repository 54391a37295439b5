#!/usr/bin/env bash
# Builds and runs the Mandelbrot sample.
# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"

build_native kiln
build_dotnet samples/Mandelbrot
dotnet "$(output_of Mandelbrot)/Mandelbrot.dll" "$build/mandelbrot.png" "$@"
