module Kiln.Bench.FSharp.Graphs

open System

/// The body of the loop, and its output. Each page has up to 7 incoming links, from pages nearby.
let pageRank count =
    let random = Random 36
    let firstLink = Array.init count (fun _ -> random.Next 8) |> Array.scan (+) 0
    let sources = Array.zeroCreate<int> firstLink[count]
    let outDegree = Array.zeroCreate<int> count
    for page in 0 .. count - 1 do
        for link in firstLink[page] .. firstLink[page + 1] - 1 do
            let source = (page + random.Next 10_000) % count
            sources[link] <- source
            outDegree[source] <- outDegree[source] + 1

    let ranks = Array.init count (fun _ -> 2.0f * random.NextSingle())
    let next = Array.zeroCreate<float32> count
    let update page =
        let mutable incoming = 0.0f
        for link in firstLink[page] .. firstLink[page + 1] - 1 do
            incoming <- incoming + ranks[sources[link]] / float32 outDegree[sources[link]]
        next[page] <- 0.15f + 0.85f * incoming
    Action<int> update, next
