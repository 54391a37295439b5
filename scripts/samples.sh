# shellcheck shell=bash disable=SC2154
# Finds and runs the samples. Part of demo.sh and test-samples.sh.

sample_names() { find "$root/samples" -mindepth 2 -maxdepth 2 -name '*.csproj' -printf '%h\n' | sed 's|.*/||' | sort; }

# run_sample NAME [ARGUMENT...]
run_sample() { dotnet "$(output_of "$1")/$1.dll" "${@:2}"; }
