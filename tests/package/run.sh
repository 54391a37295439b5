#!/usr/bin/env bash
# Installs a Kiln.Compute package into a new project outside the checkout, as a user would, and runs it.
set -euo pipefail

package=$(realpath "$1")
version=$(basename "$package" .nupkg)
project=$(mktemp -d)
trap 'rm -rf "$project"' EXIT
cp "$(dirname "$0")"/{Consumer.csproj,Program.cs} "$project"
cd "$project"
mkdir feed
cp "$package" feed
dotnet build --configuration Release --output out --verbosity quiet -p:KilnVersion="${version#Kiln.Compute.}"

# expect TEXT [ARGUMENT]: runs the program, which must print exactly that.
expect() {
    local output
    output=$(env -u LD_LIBRARY_PATH KILN_CACHE=off dotnet out/Consumer.dll "${@:2}")
    [[ $output == "$1" ]] || {
        printf 'Expected:\n%s\nGot:\n%s\n' "$1" "$output"
        exit 1
    }
}

echo "The native files need only each other and the C and C++ runtimes"
runtimes='^(libc|libm|librt|libdl|libpthread|libstdc\+\+|libgcc_s)\.so|^ld-linux'
for native in out/runtimes/*/native; do
    for needed in $(readelf --dynamic "$native"/* | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p'); do
        [[ -f $native/$needed || $needed =~ $runtimes ]] || {
            echo "$needed is not in the package."
            exit 1
        }
    done
done

echo "A kernel runs on the package's own libraries"
expect "results are right
precompiled: True
from the system: "

echo "Variables in the environment catch a race and write a trace, and a kernel is inspected without its device"
KILN_VERIFY=1 KILN_TRACE="a trace.json" expect "sums[2]: 3 or 2
Gather" race
grep --quiet '"cat":"kernel"' "a trace.json"

echo "A platform without a library is told so"
rm -r out/runtimes/*/native
expect PlatformNotSupportedException
