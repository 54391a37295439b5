#!/usr/bin/env bash
# Runs a command with software drivers for Vulkan and OpenCL.
# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"

(($#)) || die "software needs a command to run."
find_software_drivers || die "install the drivers named above and run this command again."
on_software "$@"
