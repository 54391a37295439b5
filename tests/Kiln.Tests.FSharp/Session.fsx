// Run by F# Interactive, whose code and top-level values live in assemblies that it makes as it goes.
open Kiln

type Shape =
    | Line of float
    | Square of float

let shapes = [| Line 0.0; Square 2.0; Line 3.0; Square 6.0 |]
let mutable scale = 1.0

let length shape =
    match shape with
    | Line size -> size
    | Square side -> 2.0 * side

let measure () =
    let results = Array.zeroCreate<float> shapes.Length
    Device.Default.For(results.Length, fun i -> results[i] <- scale * length shapes[i])
    results

let before = measure ()
scale <- 2.5
printf "%A %A" before (measure ())
