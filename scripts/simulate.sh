#!/usr/bin/env bash
# Runs a command with the PTX simulator in place of NVIDIA's driver.
# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"

(($#)) || die "simulate needs a command to run."
build_native kiln_simulator
simulated "$@"
