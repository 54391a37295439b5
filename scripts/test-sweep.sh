# shellcheck shell=bash disable=SC2154
# The test steps for the sweep of the numeric libraries. Part of test.sh, whose variables and functions it uses.

sweep() { dotnet "$(output_of Kiln.Sweep)/Kiln.Sweep.dll" "$@"; }

# sweep_gpus NAME OPTION...
sweep_gpus() {
    local api
    if with_cuda "$1 in the simulator"; then
        check "$1-cuda" simulated sweep "${@:2}" --device cuda
    fi
    with_software_drivers "$1 on Vulkan and OpenCL" || return 0
    for api in vulkan opencl; do
        check "$1-$api" validated $api sweep "${@:2}" --device $api
    done
}

step_sweep() {
    require_packages libmpfr6
    check accuracy sweep accuracy --inputs 5000
    # The rest take long to compile.
    local light='^(?!SpecialFunctions|.*(BigInteger|Decimal|Matrix))'
    check sweep sweep library --only "$light" --every 7
    check sweep-heavy sweep library --only '^(Decimal|BigInteger|Matrix4x4)\.|\.(Erf|Gamma)' --every 37
    sweep_gpus sweep library --only '^(Int16|Int128|Half|Quaternion)\.(?!.*(BigInteger|Decimal))' --every 11 --inputs 40
}

step_sweep-all() {
    check sweep-all sweep library
    check sweep-caught sweep library --throws catch
    check sweep-16-lanes sweep library --width 16
    sweep_gpus sweep-all library --inputs 100
}
