#!/usr/bin/env bash
# Times a NativeAOT program up to its first kernel's result, beside an empty one. $1 is the folder of the packages.
# shellcheck source=../tests/deployment/common.sh
source "$(dirname "$0")/../tests/deployment/common.sh"

mkdir Empty
cp Precompiled/Precompiled.csproj Empty/Empty.csproj
echo 'return;' >Empty/Program.cs
for program in Empty Precompiled; do
    expect 0 '' build publish $program --use-current-runtime --output native
done
KILN_CACHE=off hyperfine --shell none --warmup 5 --runs 100 native/Empty 'native/Precompiled first'
