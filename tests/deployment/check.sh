#!/usr/bin/env bash
# The build-time check and the kiln tool, as a user meets them.
# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"
install_tool
export RAN_MARKER=$scratch/ran

# reports FILE: the errors in $output are on just the lines of that file that end in "// refused".
reports() {
    local marked reported
    marked=$(grep -n '// refused$' "$1" | cut -d : -f 1 | xargs)
    reported=$(grep -F "$work/$1(" <<<"$output" | sed -n 's/.*(\([0-9]*\)): error KILN001.*/\1/p' | sort -nu | xargs)
    [[ $marked == "$reported" ]] || fail "$1 has refusals on lines $marked, not $reported:" "$output"
}

echo "A refusal fails the build at its line, in C# and F#"
expect 1 'File.ReadAllText does I/O' build build Refused -p:KilnCheck=true
reports Refused/Program.cs
expect 1 'File.ReadAllText does I/O' build build RefusedFSharp -p:KilnCheck=true
reports RefusedFSharp/Program.fs
expect 0 '' build build Exported -p:KilnCheck=true -p:KilnDevices=cpu%3Bcuda

echo "The tool reports the same from Debug IL"
expect 0 '' dotnet build Refused --no-restore --output out
expect 1 'Found 19 kernels' kiln check out/Refused.dll
reports Refused/Program.cs
expect 1 '"errors": \[.*"file": ".*Program.cs",[[:space:]]*"line": [0-9]+' kiln check out/Refused.dll --json
expect 0 'Found 1 kernel; 2 compiles' kiln check out/Refused.dll --kernel OnTheBestDevice --device cpu --device cuda
[[ ! -e $RAN_MARKER ]] || fail "The check ran code of the program."

echo "It finds nothing in the samples"
for sample in "${@:2}"; do
    expect 0 'Found [1-9]' kiln check "$sample"
done

echo "It inspects"
library=Exported/bin/Release/net10.0/Exported.dll
expect 0 'y: read and written.*Kernels.cs:[0-9]+: public void Execute' kiln inspect $library --kernel Saxpy --code
expect 0 '"target": "cuda".*\.entry' kiln inspect $library --kernel Saxpy --device cuda --code --json

echo "It lists devices, and manages the cache"
expect 0 'cpu .*debug ' kiln devices
expect 0 '"id": "cuda",[[:space:]]*"reason": "[^"]|"id": "cuda:0"' kiln devices --json
touch "$KILN_CACHE/notes.txt"
expect 0 ': [1-9][0-9]* files' kiln cache
expect 0 '"entries": 0' kiln cache clear --json
[[ -e $KILN_CACHE/notes.txt ]] || fail "Clearing the cache deleted another file."

echo "Bad input gets one line"
line='^[^'$'\n'']*'
expect 0 'devices.*check.*inspect.*compile.*cache' kiln --help
expect 2 'Unrecognized command or argument' kiln check out/Refused.dll --frobnicate
expect 2 "${line}absent.dll does not exist.$" kiln check absent.dll
expect 2 "${line}is not a .NET assembly that can run.$" kiln check Refused/Program.cs
expect 2 "${line}Try .*Refused.dll.$" kiln check out/Refused
expect 2 "${line}no target called 'tpu'" kiln check $library --device tpu
expect 2 "${line}'Quick' is no value for Math" kiln check $library --options Math=Quick
expect 2 "${line}There are: Saxpy; Weigh; Blur.$" kiln inspect $library --kernel Absent
rm out/MathNet.Numerics.dll
expect 1 'MathNet.Numerics.dll is missing' kiln check out/Refused.dll
reports Refused/Program.cs
cp Exported/bin/Release/net10.0/Exported.pdb out/Refused.pdb
rm Refused/obj/Debug/net10.0/Refused.pdb
expect 1 'warning KILN002: [^'$'\n'']*Refused.pdb.*Refused.dll ?: error KILN001' kiln check out/Refused.dll
