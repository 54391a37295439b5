/// Launches with groups.
module Kiln.Tests.FSharp.Cooperating

open Kiln

/// Each element less the largest of its group, with the group reversed.
let ReverseAndLevel (device: Device) (size: int) (values: float[]) =
    device.Launch(values.Length / size, size, fun g ->
        let tile = g.Shared<float> g.Size
        let mirrored index = tile[g.Size - 1 - index]
        tile[g.LocalIndex] <- values[g.GlobalIndex]
        let largest = g.Reduce(tile[g.LocalIndex], fun a b -> max a b)
        g.Barrier()
        values[g.GlobalIndex] <- mirrored g.LocalIndex - largest)

let Transpose (device: Device) (side: int) (input: int[]) =
    let output = Array.zeroCreate input.Length
    device.Launch(struct (side / 4, side / 4), struct (4, 4), fun (g: Group2D) ->
        let tile = g.Shared<int> 16
        let struct (x, y) = g.LocalIndex
        let struct (column, row) = g.Index
        tile[y * 4 + x] <- input[(row * 4 + y) * side + column * 4 + x]
        g.Barrier()
        output[(column * 4 + y) * side + row * 4 + x] <- tile[x * 4 + y])
    output
