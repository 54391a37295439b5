#!/usr/bin/env bash
# The one entry point for building Kiln. Each command is a script in scripts/, and installs what it lacks.
set -euo pipefail

case ${1:-} in
    demo | test | package | bench | lint | simulate | software | gpu-bundle)
        exec "$(dirname "$0")/scripts/$1.sh" "${@:2}"
        ;;
esac

cat >&2 <<'USAGE'
usage: ./build.sh COMMAND

  demo [WIDTH HEIGHT]     draw the Mandelbrot set, timed beside Parallel.For
  demo NAME [ARGUMENT...] run another of the samples
  test [STEP...]          run every test, or only:
                          native cpu cuda vulkan opencl fuzz sweep stress package samples bench bundle
  package [--this-platform]
                          write the NuGet packages of the library and the tool to build/packages
  bench [cpu|gpu|blocks|objects|compile|accuracy|instructions|software|radv|startup] [--check] [WORKLOAD...]
                          time the workloads beside other compilers, or count their GPU instructions
  lint                    check formatting and run the static analysers
  simulate COMMAND...     run a command with the PTX simulator in place of NVIDIA's driver
  software vulkan|opencl COMMAND...
                          run a command with a software driver: lavapipe or PoCL
  gpu-bundle              write build/kiln-gpu-bundle.tar.xz, which tests and times a GPU on a bare machine
USAGE
exit 2
