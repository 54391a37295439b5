module Kiln.Bench.FSharp.Bonds

open System

[<Struct>]
type Bond = { Coupon: float; FirstPayment: float; Payments: int }

type Curve = { Times: float[]; Rates: float[] }

let private rateAt curve time =
    let rec segment k = if k < curve.Times.Length - 2 && curve.Times[k + 1] < time then segment (k + 1) else k
    let k = segment 0
    let share = (time - curve.Times[k]) / (curve.Times[k + 1] - curve.Times[k])
    curve.Rates[k] + share * (curve.Rates[k + 1] - curve.Rates[k])

let private price curve bond =
    let mutable total = 0.0
    for year in 0 .. bond.Payments - 1 do
        let time = bond.FirstPayment + float year
        let cash = if year = bond.Payments - 1 then 100.0 + bond.Coupon else bond.Coupon
        total <- total + cash * exp (-time * rateAt curve time)
    total

/// The body of the loop, and its output.
let prices count =
    let random = Random 35
    let curve = { Times = [| 0.0; 1.0; 2.0; 5.0; 10.0 |]; Rates = [| 0.02; 0.024; 0.027; 0.032; 0.035 |] }
    let bonds =
        Array.init count (fun _ ->
            { Coupon = 6.0 * random.NextDouble(); FirstPayment = random.NextDouble(); Payments = random.Next(1, 9) })
    let prices = Array.zeroCreate<float> count
    Action<int>(fun i -> prices[i] <- price curve bonds[i]), prices
