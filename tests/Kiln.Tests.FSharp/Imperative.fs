/// Loops, arrays and structs. Each public function is a test: it takes a way to run a loop, and returns its results.
module Kiln.Tests.FSharp.Imperative

open System

[<Literal>]
let private N = 67

let private samples count seed =
    let random = Random(seed)
    Array.init count (fun _ -> 2.0 * random.NextDouble() - 1.0)

let CountedLoops (run: Action<int, Action<int>>) : obj =
    let o = Array.zeroCreate<int> N
    run.Invoke(N, fun i ->
        let mutable total = 0
        for j in 0 .. i % 9 do total <- total * 3 + j
        for j = i % 5 downto 1 do total <- total + j * j
        for j in Int32.MaxValue - i % 3 .. Int32.MaxValue do total <- total ^^^ j
        while total % 4 <> 0 do total <- total - 1
        o[i] <- total)
    o

let SteppedLoops (run: Action<int, Action<int>>) : obj =
    let o = Array.zeroCreate<int64> N
    run.Invoke(N, fun i ->
        for k in 1 .. 2 .. i % 9 do o[i] <- o[i] * 5L + int64 k
        for k in 12 .. -(1 + i % 5) .. -4 do o[i] <- o[i] - int64 k
        for k in 0L .. int64 (i % 4) do o[i] <- o[i] + (k <<< 40))
    o

let LoopOverAnArray (run: Action<int, Action<int>>) : obj =
    let x, o = samples 12 1, Array.zeroCreate<float> N
    run.Invoke(N, fun i -> for v in x do if v * 60.0 < float i then o[i] <- o[i] + v)
    o

let inline private squaredDistance (a: ^T[]) i j count =
    let mutable sum = LanguagePrimitives.GenericZero< ^T>
    for k in 0 .. count - 1 do
        let d = a[i + k] - a[j + k]
        sum <- sum + d * d
    sum

let InlineGenerics (run: Action<int, Action<int>>) : obj =
    let singles, longs = samples (N + 8) 2 |> Array.map float32, Array.init (N + 8) (fun i -> int64 i * 99991L)
    let o = Array.zeroCreate<struct (float32 * int64)> N
    run.Invoke(N, fun i -> o[i] <- struct (squaredDistance singles i 0 (i % 8), squaredDistance longs i 3 (i % 5)))
    o

let private halve (x: float) = x / 2.0

let PipesAndModuleFunctions (run: Action<int, Action<int>>) : obj =
    let x, o = samples N 3, Array.zeroCreate<float> N
    run.Invoke(N, fun i -> o[i] <- x[i] |> halve |> abs |> sqrt)
    o

[<Measure>] type private m
[<Measure>] type private s

let UnitsOfMeasure (run: Action<int, Action<int>>) : obj =
    let speeds, heights = samples N 4 |> Array.map (fun v -> v * 30.0<m/s>), Array.zeroCreate<float<m>> N
    let gravity = 9.81<m/s^2>
    run.Invoke(N, fun i ->
        let time = abs speeds[i] / gravity
        heights[i] <- speeds[i] * time - 0.5 * gravity * time * time)
    heights

let CoreOperators (run: Action<int, Action<int>>) : obj =
    let x, o = samples N 5, Array.zeroCreate<struct (float * float * int * int * float * bool)> N
    run.Invoke(N, fun i ->
        let v = x[i] * 9.0
        o[i] <- struct (min v 0.5 + max v -1.0, floor v + round v - ceil v, sign v + abs (i - 9), compare i 30,
                        v % 0.7, not (v > 2.0 && i <> 3)))
    o

let IntegerPowers (run: Action<int, Action<int>>) : obj =
    let o = Array.zeroCreate<struct (float * int)> N
    run.Invoke(N, fun i -> o[i] <- struct (pown (1.0 + float i / 300.0) (i % 9 - 3), pown i 3))
    o

let ConversionsAndBits (run: Action<int, Action<int>>) : obj =
    let o = Array.zeroCreate<struct (byte * sbyte * uint32 * uint64 * char * float32)> N
    run.Invoke(N, fun i ->
        let n = i * -7919
        o[i] <- struct (byte n + 200uy, sbyte n >>> i, ~~~(uint32 n) >>> 3, uint64 n ||| 1UL, char (i + 48),
                        float32 (uint32 n)))
    o

[<Struct>]
type private Cell =
    | Missing
    | Count of count: int
    | Ratio of ratio: float

let StructUnions (run: Action<int, Action<int>>) : obj =
    let cells = Array.init N (fun i -> match i % 3 with 0 -> Missing | 1 -> Count i | _ -> Ratio(1.0 / float i))
    run.Invoke(N, fun i ->
        cells[i] <-
            match cells[i] with
            | Count c when c > 30 -> Missing
            | Count c -> Ratio(float c)
            | Ratio r -> Count(int (100.0 * r))
            | Missing -> Ratio nan)
    cells

[<Struct>]
type private Quote =
    { Bid: float; Ask: float; Live: bool }
    member this.Mid = (this.Bid + this.Ask) / 2.0

let StructRecords (run: Action<int, Action<int>>) : obj =
    let quotes = samples N 6 |> Array.mapi (fun i v -> { Bid = v; Ask = v + 0.1; Live = i % 4 > 0 })
    run.Invoke(N, fun i -> if quotes[i].Live then quotes[i] <- { quotes[i] with Bid = quotes[i].Mid })
    quotes

let rec private firstAbove (x: float[]) level k =
    if k >= x.Length then ValueNone
    elif x[k] > level then ValueSome k
    else firstAbove x level (k + 1)

let TailCallsAndValueOptions (run: Action<int, Action<int>>) : obj =
    let x, o = samples N 7, Array.zeroCreate<int> N
    run.Invoke(N, fun i -> o[i] <- match firstAbove x (x[i] + 0.5) i with ValueSome k -> k - i | ValueNone -> -1)
    o

[<return: Struct>]
let private (|Multiple|_|) divisor n = if n % divisor = 0 then ValueSome(n / divisor) else ValueNone

let StructActivePatterns (run: Action<int, Action<int>>) : obj =
    let o = Array.zeroCreate<int> N
    run.Invoke(N, fun i ->
        o[i] <- match i with Multiple 3 a & Multiple 5 b -> a * b | Multiple 3 a | Multiple 7 a -> -a | _ -> i)
    o

let private order (a: byref<float>) (b: byref<float>) =
    if a > b then
        let larger = a
        a <- b
        b <- larger

let ByrefsAndSpans (run: Action<int, Action<int>>) : obj =
    let x = samples (2 * N) 8
    run.Invoke(N, fun i ->
        let pair = Span<float>(x, 2 * i, 2)
        order &pair[0] &pair[1])
    x

let Array2DStencil (run: Action<int, Action<int>>) : obj =
    let source, target = Array2D.init 9 13 (fun r c -> float (r * c * c % 17)), Array2D.create 9 13 -1.0
    run.Invoke(9 * 13, fun i ->
        let r = i / Array2D.length2 source
        let c = i % Array2D.length2 source
        if r > 0 && c > 0 && r < Array2D.length1 source - 1 && c < 12 then
            target[r, c] <- (source[r - 1, c] + source[r + 1, c] + source[r, c - 1] + source[r, c + 1]) / 3.0)
    target

let private primes = [| 2; 3; 5; 7; 11 |]
let mutable private gain = 1

let TopLevelValues (run: Action<int, Action<int>>) : obj =
    let o = Array.zeroCreate<int> N
    for setting in [ 3; 50 ] do
        gain <- setting
        run.Invoke(N, fun i -> o[i] <- o[i] + gain * primes[i % primes.Length])
    o

let CapturedRefCells (run: Action<int, Action<int>>) : obj =
    let x, threshold, found = samples N 9, ref 0.0, ref -1
    let o = Array.zeroCreate<int> N
    for level in [ -0.5; 0.25 ] do
        threshold.Value <- level
        run.Invoke(N, fun i ->
            if x[i] > threshold.Value then o[i] <- o[i] + 1
            if i = 40 then found.Value <- i)
    struct (o, found.Value)

let TryWithAndFinally (run: Action<int, Action<int>>) : obj =
    let a, o = Array.init 50 id, Array.zeroCreate<int> N
    run.Invoke(N, fun i ->
        try
            try
                o[i] <- if i = 20 then failwith "twenty" else a[i] / (i % 7)
            with
            | :? DivideByZeroException -> o[i] <- -1
            | :? IndexOutOfRangeException when i % 2 = 0 -> o[i] <- -2
            | _ -> o[i] <- -3
        finally
            o[i] <- o[i] * 2)
    o
