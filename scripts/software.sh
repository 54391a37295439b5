#!/usr/bin/env bash
# Runs a command with a software driver for Vulkan or OpenCL.
# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"

[[ $# -gt 1 && $1 =~ ^(vulkan|opencl)$ ]] || die "software needs vulkan or opencl, and then a command to run."
find_software_drivers || die "install the drivers named above and run this command again."
on_software "$@"
