# shellcheck shell=bash disable=SC2154
# Finds and runs the samples. Part of demo.sh and test-samples.sh.

# samples_with EXTENSION: the names of the folders that hold such a file.
samples_with() { find "$root/samples" -mindepth 2 -maxdepth 2 -name "*.$1" -printf '%h\n' | sed 's|.*/||' | sort; }

sample_names() { samples_with csproj; }

script_names() { samples_with fsx; }

# on_local_ranks COMMAND...: in RANKS processes of this machine, which talk through shared memory.
on_local_ranks() {
    local ranks=${RANKS:-2} as_root=()
    ((EUID != 0)) || as_root=(--allow-run-as-root)
    mpirun "${as_root[@]}" -n "$ranks" --host "localhost:$ranks" --bind-to none --stdin none --mca plm isolated \
        --mca pml ob1 --mca btl self,vader --mca oob_tcp_if_include lo "$@"
}

# run_sample NAME [ARGUMENT...]
run_sample() {
    local folder launcher=()
    folder=${packaged_output:+$packaged_output/$1}
    folder=${folder:-$(output_of "$1")}
    if [[ $1 == OptionBookMpi ]]; then
        require_packages openmpi-bin libopenmpi-dev
        mpicc -shared -fPIC -Wall -Werror "$root/samples/$1/msmpi.c" -o "$folder/msmpi.dll.so" || return
        launcher=(on_local_ranks)
    fi
    "${launcher[@]}" dotnet "$folder/$1.dll" "${@:2}"
}

# with_package OTHER_SOURCES COMMAND...: NuGet takes Kiln from build/packages.
with_package() {
    local restored=$build/sample-packages
    # NuGet never reads a version twice.
    [[ -z $(find "$build/packages" -newer "$restored/kiln.compute" 2>/dev/null) ]] || rm -rf "$restored/kiln.compute"
    NUGET_PACKAGES=$restored RestoreSources="$build/packages;$1" "${@:2}"
}

# run_script NAME [ARGUMENT...]
run_script() { with_package '' dotnet fsi "$root/samples/$1/$1.fsx" "${@:2}"; }
