module Kiln.Bench.FSharp.Physics

open System

[<Struct>]
type State =
    { Angle: float32; Speed: float32 }

    static member (+)(a, b) = { Angle = a.Angle + b.Angle; Speed = a.Speed + b.Speed }
    static member (*)(scale, a) = { Angle = scale * a.Angle; Speed = scale * a.Speed }

let inline private midpoint ([<InlineIfLambda>] slope: State -> State) (dt: float32) (state: State) =
    state + dt * slope (state + 0.5f * dt * slope state)

/// The body of the loop, and its output.
let pendulums count =
    let random = Random 37
    let starts = Array.init count (fun _ -> { Angle = 3.0f * random.NextSingle(); Speed = random.NextSingle() })
    let damping = 0.2f * random.NextSingle()
    let angles = Array.zeroCreate<float32> count
    let inline slope s = { Angle = s.Speed; Speed = -9.81f * sin s.Angle - damping * s.Speed }
    let swing i =
        let mutable state = starts[i]
        for _ in 1..4 do
            state <- midpoint slope 0.02f state
        angles[i] <- state.Angle
    Action<int> swing, angles
