// A graphic equaliser: a bank of band-pass filters, run on blocks of 128 samples as an audio callback would. What
// counts here is the slowest block, and that the collector has nothing to do.
using Kiln;

const int BlockLength = 128, SampleRate = 48_000;
var arguments = new Arguments(args, "FilterBank [BANDS [BLOCKS]]");
int bands = arguments.Number("BANDS", 64, max: 4_096);
int blocks = arguments.Number("BLOCKS", 60 * SampleRate / BlockLength, min: 2, max: 1_000_000);
arguments.End();

var random = new Random(1);
float[] noise = [.. Enumerable.Range(0, blocks * BlockLength).Select(_ => 2 * random.NextSingle() - 1)];
float[] gains = [.. Enumerable.Range(0, bands).Select(band => 1 - 0.9f * band / bands)];

var filters = new Biquad[bands];
float[] input = new float[BlockLength], output = new float[BlockLength], filtered = new float[BlockLength * bands];

// A filter must take its samples in order, but the bands are independent. Then the samples are.
Action<int> filter = band =>
{
    Biquad biquad = filters[band];
    for (int n = 0; n < BlockLength; n++)
        filtered[n * bands + band] = biquad.Next(input[n]);
    filters[band] = biquad;
};
Action<int> mix = n =>
{
    float sum = 0;
    for (int band = 0; band < bands; band++)
        sum += gains[band] * filtered[n * bands + band];
    output[n] = sum;
};

Device device = Device.Default;
Console.WriteLine($"{bands} bands, {blocks:N0} blocks of {1e6 * BlockLength / SampleRate:F0} µs, on {device.Name}");
Console.WriteLine("µs a block      median       99%   slowest   bytes allocated");
float[] expected = Play("Plain loop", () =>
{
    for (int band = 0; band < bands; band++)
        filter(band);
    for (int n = 0; n < BlockLength; n++)
        mix(n);
});
Play("Parallel.For", () =>
{
    Parallel.For(0, bands, filter);
    Parallel.For(0, BlockLength, mix);
});
float[] played = Play("Kiln", () =>
{
    device.For(bands, filter);
    device.For(BlockLength, mix);
});
return Report.Check(played.SequenceEqual(expected), "the sound is identical");

float[] Play(string name, Action processBlock)
{
    processBlock(); // Compiles, before the sound starts.
    for (int band = 0; band < bands; band++)
        filters[band] = Biquad.BandPass(40 * Math.Pow(400, (band + 0.5) / bands) / SampleRate, quality: 4);

    var sound = new float[noise.Length];
    var times = new double[blocks];
    long before = GC.GetAllocatedBytesForCurrentThread();
    for (int block = 0; block < blocks; block++)
    {
        noise.AsSpan(block * BlockLength, BlockLength).CopyTo(input);
        times[block] = 1e3 * Report.Milliseconds(processBlock);
        output.CopyTo(sound, block * BlockLength);
    }
    long allocated = GC.GetAllocatedBytesForCurrentThread() - before;

    Array.Sort(times);
    Console.WriteLine(
        $"{name,-12} {times[blocks / 2],9:F1} {times[blocks * 99 / 100],9:F1} {times[^1],9:F1} {allocated,17:N0}");
    return sound;
}

/// <summary>A second-order filter in transposed direct form II.</summary>
internal struct Biquad(float b0, float b1, float b2, float a1, float a2)
{
    private float z1, z2;

    /// <param name="frequency">The centre of the band, in cycles per sample.</param>
    public static Biquad BandPass(double frequency, double quality)
    {
        (double sin, double cos) = Math.SinCos(2 * Math.PI * frequency);
        double alpha = sin / (2 * quality), a0 = 1 + alpha;
        return new((float)(alpha / a0), 0, (float)(-alpha / a0), (float)(-2 * cos / a0), (float)((1 - alpha) / a0));
    }

    public float Next(float x)
    {
        float y = b0 * x + z1;
        z1 = b1 * x - a1 * y + z2;
        z2 = b2 * x - a2 * y;
        return y;
    }
}
