/// Programs whose launches end in an exception.
module Kiln.Tests.FSharp.Throwing

open System

let private output = Array.zeroCreate<int> 67

let Failwith (run: Action<int, Action<int>>) =
    run.Invoke(output.Length, fun i -> output[i] <- if i = 44 then failwith ("bad row " + string i) else i)

let Failwithf (run: Action<int, Action<int>>) =
    run.Invoke(output.Length, fun i -> if i > 60 then failwithf "row %d has %.1f" i (float i / 4.0))

let InvalidArg (run: Action<int, Action<int>>) =
    run.Invoke(output.Length, fun i -> if i = 5 then invalidArg "row" "must not be five")

let CheckedOperators (run: Action<int, Action<int>>) =
    run.Invoke(output.Length, fun i -> output[i] <- Checked.(*) i 33_000_000)

let UnmatchedHandler (run: Action<int, Action<int>>) =
    run.Invoke(output.Length, fun i ->
        try output[i + 1] <- 1 / i
        with :? DivideByZeroException -> ())

let PrintingLine = int __LINE__ + 1
let Printing () = Action<int>(fun i -> printfn "%d" i)
