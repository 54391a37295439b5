using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Kiln.Tests.Language;

public class LayoutTests
{
    private record struct Leg(bool Pays, double Notional, char Currency);

    private struct Swap
    {
        public byte Desk;
        public Leg Fixed, Floating;
        public short Tenor;
    }

    [Theory, EachDevice]
    public void NestedPaddedFieldsLieWhereTheClrPutsThem(Device device) => device.MatchesClr(run =>
    {
        Swap[] swaps = Make(N, i => new Swap { Desk = (byte)i, Tenor = (short)-i, Fixed = new(i % 3 == 0, i, '€') });
        run.For(N, i =>
        {
            Leg leg = swaps[i].Fixed;
            leg.Pays = !leg.Pays;
            leg.Notional += swaps[i].Desk * swaps[i].Tenor;
            if (leg.Pays)
                swaps[i].Floating = leg;
            else
                swaps[i].Floating.Currency = '$';
        });
        return swaps;
    });

    private record struct Flags(byte Before, bool First, bool Second, byte After, bool Third);

    [Theory, EachDevice]
    public void ABoolFieldLeavesItsNeighboursAlone(Device device) => device.MatchesClr(run =>
    {
        Flags[] flags = Make(N, i => new Flags(0xAA, false, i % 2 == 0, 0xBB, true));
        run.For(N, i => flags[i].First = flags[i].Second ^ i % 3 == 0);
        return flags;
    });

    [StructLayout(LayoutKind.Sequential, Pack = 1)]
    private record struct Tick(byte Venue, double Price, short Size, int Sequence);

    [Theory, EachDevice]
    public void PackedFieldsMayBeMisaligned(Device device) => device.MatchesClr(run =>
    {
        Tick[] ticks = Make(N, i => new Tick((byte)(i % 5), 100 + i / 7.0, (short)(i * 300), -i)), copies = new Tick[N];
        run.For(N, i =>
        {
            ref Tick tick = ref ticks[i];
            if (tick.Venue > 1)
                tick.Price *= tick.Size;
            else
                tick.Sequence ^= 0x7F0F0F0F;
            copies[N - 1 - i] = tick;
        });
        return (ticks, copies);
    });

    [StructLayout(LayoutKind.Sequential, Pack = 1)]
    private struct Header
    {
        public byte Tag;
        public long Length;
    }

    [Theory, EachDevice]
    public void AReferenceMayPointAtAMisalignedField(Device device) => device.MatchesClr(run =>
    {
        static void Grow(ref long length) => length = length * 3 + 1;

        Header[] headers = Make(N, i => new Header { Tag = (byte)i, Length = (long)i << 30 });
        run.For(N, i => Grow(ref headers[i].Length));
        return headers;
    });

    [StructLayout(LayoutKind.Explicit, Size = 12)]
    private struct FloatBits
    {
        [FieldOffset(0)] public float Value;
        [FieldOffset(0)] public int Bits;
        [FieldOffset(3)] public byte Top;
        [FieldOffset(2)] public ushort Upper;
    }

    [Theory, EachDevice]
    public void OverlappingFieldsShareTheirBytes(Device device) => device.MatchesClr(run =>
    {
        float[] x = Floats(N, 1, 0.01, 500);
        var o = new FloatBits[N];
        run.For(N, i =>
        {
            var union = new FloatBits { Value = x[i] };
            union.Bits = 0x5F3759DF - (union.Bits >> 1);
            if (i % 2 == 1)
                union.Top |= 0x80;
            x[i] = union.Value * union.Upper;
            o[i] = union;
        });
        return (x, o);
    });

    [Theory, EachDevice]
    public void TuplesAreReorderedByTheClr(Device device) => device.MatchesClr(run =>
    {
        (byte Tag, long Value, short Id, bool Live)[] rows = Make(N, i => ((byte)i, i * 3L, (short)-i, i % 4 != 0));
        run.For(N, i =>
        {
            (byte tag, long value, short id, bool live) = rows[i];
            if (live)
                rows[i] = ((byte)id, value * tag, tag, id < -99);
        });
        return rows;
    });

    private record struct Ledger(byte Kind, Int128 Balance, byte Tail);

    [Theory, EachDevice]
    public void Int128FieldsAreAlignedTo16Bytes(Device device) => device.MatchesClr(run =>
    {
        Ledger[] ledgers = Make(N, i => new Ledger((byte)i, (Int128)i << 60, 7));
        run.For(N, i => ledgers[i].Balance += (Int128)ledgers[i].Kind * ulong.MaxValue + ledgers[i].Tail);
        return ledgers;
    });

    private record struct Rgb(byte R, byte G, byte B);

    private record struct Particle(float X, float Y, float Z, int Id, float Mass);

    [Theory, EachDevice]
    public void ArraysOfOddSizedStructsAreReadAndWrittenWhole(Device device) => device.MatchesClr(run =>
    {
        Rgb[] pixels = Make(N, i => new Rgb((byte)i, (byte)(i * 3), (byte)(i * 7)));
        Particle[] particles = Make(N, i => new Particle(i, -i, i * 0.5f, i, 2));
        run.For(N, i =>
        {
            pixels[i] = new Rgb(pixels[i].B, pixels[i].R, pixels[i].G);
            Particle p = particles[i];
            particles[i] = p with { X = p.Y * p.Mass, Z = p.X + p.Id };
        });
        return (pixels, particles);
    });

    private unsafe struct Packet
    {
        public byte Length;
        public fixed short Samples[6];
    }

    [Theory, EachDevice]
    public unsafe void FixedBuffersAreIndexed(Device device) => device.MatchesClr(run =>
    {
        var packets = new Packet[N];
        run.For(N, i =>
        {
            for (int k = 0; k < i % 7; k++)
                packets[i].Samples[packets[i].Length++] = (short)(i * k);
        });
        return MemoryMarshal.AsBytes(packets.AsSpan()).ToArray();
    });

    private struct Empty;

    [Theory, EachDevice]
    public unsafe void SizesAreTheClrs(Device device) => device.MatchesClr(run =>
    {
        var o = new (int, int, int, int, int, int)[1];
        run.For(1, i => o[i] = (sizeof(Swap), sizeof(Tick), sizeof(Ledger), sizeof(Empty), sizeof(nint),
            Unsafe.SizeOf<(byte, long, short)>()));
        return o;
    });
}
