module Kiln.Tests.FSharp.Querying

open Kiln

let SumOfSquaresAbove (device: Device) (values: int[]) (limit: int) =
    device.Query(values).Where(fun v -> v > limit).Select(fun v -> struct (v, v)).Sum(fun struct (a, b) -> a * b)

let RunningMaximum (device: Device) (values: int[]) =
    use resident = device.Upload values
    let running: Query<int> = resident.Scan(fun a b -> max a b)
    running.ToArray()
