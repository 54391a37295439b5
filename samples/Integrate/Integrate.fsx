// Integrates a formula that is data: the kernel walks a union of F# Interactive's, as any F# program would.
#r "nuget: Kiln.Compute"

open System
open System.Diagnostics
open System.Threading.Tasks
open Kiln

type Formula =
    | X
    | Number of float
    | Sum of Formula * Formula
    | Product of Formula * Formula
    | Exp of Formula
    | Cos of Formula

let rec evaluate formula x =
    match formula with
    | X -> x
    | Number value -> value
    | Sum(a, b) -> evaluate a x + evaluate b x
    | Product(a, b) -> evaluate a x * evaluate b x
    | Exp a -> exp (evaluate a x)
    | Cos a -> cos (evaluate a x)

let steps =
    match fsi.CommandLineArgs[1..] |> Array.map Int32.TryParse with
    | [||] -> 10_000_000
    | [| true, steps |] when steps >= 100 -> steps
    | _ ->
        eprintfn "STEPS must be one whole number from 100 to %d.\nusage: dotnet fsi Integrate.fsx [STEPS]" Int32.MaxValue
        exit 2

// e^(-x²) cos(x + x), whose integral over all numbers is √π / e. Beyond ±6 it is as good as zero.
let formula = Product(Exp(Product(Number -1.0, Product(X, X))), Cos(Sum(X, X)))
let width = 12.0 / float steps
let area i = width * evaluate formula ((float i + 0.5) * width - 6.0)

let withParallelFor () =
    let parts = Array.zeroCreate 64
    Parallel.For(0, parts.Length, fun part ->
        let mutable sum = 0.0
        for i in int (int64 steps * int64 part / 64L) .. int (int64 steps * int64 (part + 1) / 64L) - 1 do
            sum <- sum + area i
        parts[part] <- sum) |> ignore
    Array.sum parts

let withKiln () = Device.Default.Range(steps).Sum(fun i -> area i)

/// The result, and the milliseconds of the best of three runs.
let time work =
    List.init 3 (fun _ ->
        let clock = Stopwatch.StartNew()
        let result = work ()
        result, clock.Elapsed.TotalMilliseconds)
    |> List.minBy snd

printfn $"Integrating a formula in {steps:N0} steps on {Device.Default.Name}"
let expected, theirs = time withParallelFor
let integral, ours = time withKiln
printfn $"Parallel.For {theirs,9:F3} ms"
printfn $"Kiln         {ours,9:F3} ms   {theirs / ours:F1}x as fast"

if [ expected; sqrt Math.PI / Math.E ] |> List.forall (fun other -> abs (integral - other) < 1e-9) then
    printfn $"Checked: both find {integral:F9}, which is √π / e."
else
    eprintfn $"FAILED: Kiln finds {integral}, and Parallel.For {expected}."
    exit 1
