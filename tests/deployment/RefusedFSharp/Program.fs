// The check must report each line that says "refused", and no other. It must run none of this program.
open System
open Kiln

IO.File.WriteAllText(Environment.GetEnvironmentVariable "RAN_MARKER" |> string, "")
let results: int[] = Array.zeroCreate 8

let launch (device: Device) (scale: int) =
    device.For(8, fun i -> results[i] <- i * scale)
    device.For(8, fun i -> results[i] <- IO.File.ReadAllText("fixings.csv").Length * scale) // refused

Device.Default.For(8, fun i -> Console.WriteLine i) // refused
