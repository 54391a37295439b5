/// Closures, unions and collections. Each public function is a test, like those of Imperative.
module Kiln.Tests.FSharp.Functional

open System

let private map (run: Action<int, Action<int>>) (item: int -> 'T) : obj =
    let results = Array.zeroCreate<'T> 37
    run.Invoke(results.Length, fun i -> results[i] <- item i)
    results

let private samples = Array.init 50 (fun k -> float (k * k * 7919 % 2003) / 1001.5 - 1.0)

let CapturedFunctionsCompose run =
    let affine a b = fun x -> a * x + b
    let steps = [| affine 2.0 0.1; abs; affine -1.0 3.0 >> sqrt; max 0.0 |]
    map run (fun i -> (steps[i % 4] >> affine (float i) 1.0) samples[i])

let CurriedFunctionsAreAppliedInSteps run =
    let operations: (int -> int -> int -> int)[] =
        [| (fun a b c -> a * b + c); (fun a -> let twice = 2 * a in fun b c -> twice - b * c) |]
    map run (fun i ->
        let partial = operations[i % 2] i
        partial 3 4 + operations[i / 2 % 2] 1 i 5)

type private Particle = { Position: float; Speed: float; Tags: int list }

let RecordsAreCopiedWithChanges (run: Action<int, Action<int>>) : obj =
    let particles = Array.init 37 (fun i -> { Position = samples[i]; Speed = float i; Tags = [ i ] })
    run.Invoke(particles.Length, fun i ->
        let p = particles[i]
        if p.Position > 0.0 then particles[i] <- { p with Position = p.Position + p.Speed; Tags = 0 :: p.Tags })
    particles |> Array.map (fun p -> p.Position, List.toArray p.Tags) |> box

let StructuralEqualityAndComparison run =
    let pivot = { Position = 1.0; Speed = 2.0; Tags = [ 1 ] }
    map run (fun i ->
        let p = { Position = float (i % 3); Speed = float (i % 4); Tags = List.replicate (i % 5 / 2) 1 }
        struct (p = pivot, sign (compare p pivot), (i % 2, i % 3) < (1, 1), Some(i % 3) = Some 1))

let StructuralHashing run = map run (fun i -> hash (i, i * 2) ^^^ hash [ i; 1 ])

type private Formula =
    | Input
    | Constant of float
    | Negate of Formula
    | Add of Formula * Formula
    | Choose of test: Formula * positive: Formula * negative: Formula

let rec private evaluate x formula =
    match formula with
    | Input -> x
    | Constant c -> c
    | Negate f -> -(evaluate x f)
    | Add(a, b) -> evaluate x a + evaluate x b
    | Choose(test, a, b) -> evaluate x (if evaluate x test > 0.0 then a else b)

let rec private simplify formula =
    match formula with
    | Negate(Negate f) | Add(Constant 0.0, f) -> simplify f
    | Add(a, b) -> Add(simplify a, simplify b)
    | other -> other

let UnionsAreMatchedAndBuilt run =
    let captured = Choose(Input, Add(Input, Constant 2.0), Negate(Negate Input))
    map run (fun i -> Add(Constant(float (i % 2)), Negate(Negate captured)) |> simplify |> evaluate samples[i])

let OptionsChain run =
    let inputs = samples |> Array.map (fun x -> if x < -0.5 then None else Some x)
    let trySqrt x = if x >= 0.0 then Some(sqrt x) else None
    map run (fun i -> inputs[i] |> Option.bind trySqrt |> Option.map ((*) 2.0) |> Option.defaultValue -1.0)

let ResultsCarryErrors run =
    let positive x = if x > 0.0 then Ok x else Error "negative"
    let small x = if x < 0.7 then Ok(x * x) else Error "too large"
    map run (fun i -> match positive samples[i] |> Result.bind small with Ok x -> x | Error why -> float why.Length)

type private MaybeBuilder() =
    member _.Bind(value, rest) = Option.bind rest value
    member _.Return value = Some value

let ComputationExpressions run =
    let maybe = MaybeBuilder()
    let divide a b = if b = 0 then None else Some(a / b)
    map run (fun i ->
        maybe {
            let! a = divide 100 (i % 4)
            let! b = divide a (i % 3)
            return a + b
        })

let TuplesAreReturnedFromRecursion run =
    let rec fibonacci n = if n = 0 then (0L, 1L) else let (a, b) = fibonacci (n - 1) in (b, a + b)
    map run (fun i -> fst (fibonacci i))

// Too deep for any stack, unless the calls are jumps.
let TailCallsTakeNoStack run =
    let rec churn k (state: uint32) = if k = 0 then state else churn (k - 1) (state * 1664525u + uint32 k)
    map run (fun i -> churn (if i = 3 then 20000 else i) 1u)

let MutualRecursion run =
    let rec isEven n = n = 0 || isOdd (n - 1)
    and isOdd n = n <> 0 && isEven (n - 1)
    map run isEven

let ContinuationsArePassed run =
    let rec sumTo n finish = if n = 0 then finish 0 else sumTo (n - 1) (fun rest -> finish (rest * 2 + n))
    map run (fun i -> sumTo (i % 7) id)

let ArrayPipelines run =
    map run (fun i ->
        samples[i .. i + i % 10]
        |> Array.map (fun x -> x - samples[i])
        |> Array.filter (fun x -> x > 0.0)
        |> Array.sumBy (fun x -> x * x))

let ArraysAreFoldedAndSearched run =
    let paths = Array.init 37 (fun i -> samples[i .. i + i % 7])
    map run (fun i ->
        let path = paths[i]
        let _, drawdown = path |> Array.fold (fun (peak, worst) x -> max peak x, max worst (peak - x)) (-1.0, 0.0)
        struct (drawdown, Array.max path, Array.average path, Array.tryFindIndex (fun x -> x > 0.5) path))

let ArraysAreMadeZippedAndSorted run =
    map run (fun i ->
        let a = Array.init (1 + i % 6) (fun k -> (k * 7 + i) % 10)
        let products = Array.map2 (*) (Array.sort a) (Array.rev a)
        Array.append (Array.scan (+) 0 products) (Array.create 2 i)
        |> Array.pairwise
        |> Array.map (fun (x, y) -> y - x))

let ListsAreBuiltAndFolded run =
    let weights = [ 3; 1; 4 ]
    let rec digits n = if n = 0 then [] else n % 10 :: digits (n / 10)
    map run (fun i ->
        digits (i * i) @ weights
        |> List.rev
        |> List.mapi (*)
        |> List.filter ((<>) 4)
        |> List.fold (fun a d -> a * 3 + d) 0)

let Comprehensions run =
    map run (fun i -> List.sum [ for k in 1 .. i % 6 do if k <> 3 then k * i ] + [| for k in 0 .. i % 4 -> k |].Length)

let Sequences run =
    map run (fun i ->
        seq {
            yield i
            for k in 1 .. i % 5 do yield k * k
        }
        |> Seq.filter (fun x -> x % 2 = 1)
        |> Seq.map float
        |> Seq.sum)

let MapsAndSets run =
    let names, primes = Map [ 1, "one"; 5, "five"; 12, "twelve" ], set [ 2; 3; 5; 7; 11 ]
    map run (fun i ->
        struct (names |> Map.tryFind i |> Option.map String.length, primes.Contains i, (primes.Add i).Count))

let RefCellsMadeInTheKernel run =
    map run (fun i ->
        let hits = ref 0
        samples |> Array.iter (fun x -> if x > float i / 40.0 then hits.Value <- hits.Value + 1)
        hits.Value)

let private (|Multiple|_|) divisor n = if n % divisor = 0 then Some(n / divisor) else None
let private (|Small|Medium|Large|) n = if n < 5 then Small elif n < 20 then Medium n else Large(n, n * n)

let ActivePatterns run =
    map run (function
        | Multiple 3 a & Multiple 5 b -> a * b
        | Small -> 0
        | Medium n -> -n
        | Large(n, square) -> square - n)

let ObjectExpressions run =
    let byDistanceFrom centre =
        { new Collections.Generic.IComparer<int> with
            member _.Compare(a, b) = abs (a - centre) - abs (b - centre) }
    map run (fun i -> (byDistanceFrom i).Compare(10, 20))

exception private Rejected of code: int

let DeclaredExceptionsAreMatched run =
    map run (fun i ->
        try
            if i % 3 = 0 then raise (Rejected i) else 60 / (i % 4)
        with
        | Rejected code when code > 9 -> -code
        | Rejected _ -> -1
        | :? DivideByZeroException -> -2)
