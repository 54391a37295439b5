#!/usr/bin/env bash
# Struct kernels under NativeAOT and trimming. Further arguments name GPUs to run them on as well.
# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"

devices=(cpu "${@:2}")
KilnDevices=$(IFS=,; echo "${devices[*]}")
export KilnDevices

echo "A NativeAOT program builds without a warning, and runs"
expect 0 '^$' build publish Precompiled --use-current-runtime --output native
for device in "${devices[@]}"; do
    KILN_DEVICE=$device prints_expected native/Precompiled
done

echo "Its first launch compiles nothing"
KILN_CACHE=$scratch/unused expect 0 '^saxpy' native/Precompiled first
[[ ! -e $scratch/unused ]] || fail "A kernel was compiled and cached."

echo "It runs from its build folder too"
prints_expected dotnet Precompiled/bin/Release/net10.0/*/Precompiled.dll

echo "A trimmed program runs them too, and its lambda gets a warning that says what to do"
KilnDevices=cpu expect 0 'Program.cs\([0-9,]+\).* IL2026.*implements Kiln.IKernel' build publish Precompiled \
    --use-current-runtime --output trimmed -p:PublishAot=false -p:PublishTrimmed=true -p:DefineConstants=WITH_LAMBDA
prints_expected trimmed/Precompiled

echo "So does a lambda under NativeAOT, and its launch says the same"
KilnDevices=cpu expect 0 'Program.cs\([0-9,]+\).* IL3050.*implements Kiln.IKernel' build build Precompiled \
    --output lambda -p:DefineConstants=WITH_LAMBDA
expect 0 'KernelCompileException.*implements Kiln.IKernel' dotnet lambda/Precompiled.dll
