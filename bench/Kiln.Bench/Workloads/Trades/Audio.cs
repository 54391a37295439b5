namespace Kiln.Bench.Workloads;

internal static class Audio
{
    /// <summary>A 32-tap filter over a sliding span.</summary>
    public static Workload FirFilter(int count)
    {
        var random = new Random(21);
        float[] taps = random.Floats(32, -0.1f, 0.1f), signal = random.Floats(count + taps.Length, -1, 1);
        var filtered = new float[count];
        return new(count, Sample, filtered) { ByHand = Range };

        void Sample(int i)
        {
            ReadOnlySpan<float> window = signal.AsSpan(i, taps.Length);
            float sum = 0;
            for (int k = 0; k < window.Length; k++)
                sum += window[k] * taps[k];
            filtered[i] = sum;
        }

        void Range(int begin, int end)
        {
            const int Block = 1024; // stays in the first-level cache
            for (int i = begin; i < end; i += Block)
            {
                Span<float> sums = filtered.AsSpan(i, Math.Min(Block, end - i));
                sums.Clear();
                for (int k = 0; k < taps.Length; k++)
                    Vectors.AddScaled(sums, signal.AsSpan(i + k, sums.Length), taps[k]);
            }
        }
    }

    /// <summary>Pans four 16-bit tracks into interleaved stereo, in fixed point with saturation.</summary>
    public static Workload Mixer(int count)
    {
        var random = new Random(22);
        Track[] tracks = random.Many(4, r => new Track(
            r.Many(count, r => (short)r.Next(-20_000, 20_000)), r.Next(256), r.Next(256)));
        var stereo = new short[2 * count];
        return new(count, i =>
        {
            int left = 0, right = 0;
            foreach (Track track in tracks)
            {
                left += track.Samples[i] * track.LeftGain;
                right += track.Samples[i] * track.RightGain;
            }
            stereo[2 * i] = short.CreateSaturating(left >> 8);
            stereo[2 * i + 1] = short.CreateSaturating(right >> 8);
        }, stereo);
    }

    private sealed record Track(short[] Samples, int LeftGain, int RightGain);
}
