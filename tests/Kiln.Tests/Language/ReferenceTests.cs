using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Kiln.Tests.Language;

public class ReferenceTests
{
    private static ref int Larger(ref int a, ref int b) => ref a > b ? ref a : ref b;

    [Theory, EachDevice]
    public void AReferenceIsToALocalInSomeItemsAndAnElementInOthers(Device device) => device.MatchesClr(run =>
    {
        int[] a = Ints(N, 1, 0, N), o = new int[N];
        run.For(N, i =>
        {
            int local = i;
            Larger(ref local, ref a[i]) += 1000;
            o[i] = local;
        });
        return (a, o);
    });

    [Theory, EachDevice]
    public void AReferenceIsToOneOfTwoArrays(Device device) => device.MatchesClr(run =>
    {
        int[] a = Ints(N, 2), b = Ints(N, 3);
        run.For(N, i => Larger(ref a[i], ref b[i]) = i);
        return (a, b);
    });

    [Theory, EachDevice]
    public void AReferenceIsReassignedInALoop(Device device) => device.MatchesClr(run =>
    {
        int[] a = Ints(4 * N, 4, 0, 100);
        var o = new (int, int)[N];
        run.For(N, i =>
        {
            int first = 50, second = i;
            ref int best = ref first;
            for (int k = 0; k < i % 5; k++)
                best = ref Larger(ref best, ref k == 2 ? ref second : ref a[4 * i + k]);
            best = -1;
            o[i] = (first, second);
        });
        return (a, o);
    });

    [Theory, EachDevice]
    public void TwoReferencesMayBeTheSame(Device device) => device.MatchesClr(run =>
    {
        static int Mix(ref int a, ref int b, out bool same)
        {
            a += 1;
            b *= 2;
            same = Unsafe.AreSame(ref a, ref b);
            return a;
        }

        var o = new (int, bool)[N];
        run.For(N, i =>
        {
            int x = i, y = 7;
            o[i].Item1 = Mix(ref x, ref i % 2 == 0 ? ref x : ref y, out o[i].Item2) + y;
        });
        return o;
    });

    private ref struct Cursor(Span<int> items, ref int written)
    {
        private readonly Span<int> _items = items;
        private readonly ref int _written = ref written;

        public readonly void Write(int value) => _items[_written++] = value;
    }

    [Theory, EachDevice]
    public void RefStructsHoldReferences(Device device) => device.MatchesClr(run =>
    {
        int[] bits = new int[8 * N], counts = new int[N];
        run.For(N, i =>
        {
            int count = 0;
            var cursor = new Cursor(bits.AsSpan(8 * i, 8), ref count);
            for (int bit = 0; bit < 8; bit++)
            {
                if ((i >> bit & 1) != 0)
                    cursor.Write(bit);
            }
            counts[i] = count;
        });
        return (bits, counts);
    });

    [Theory, EachDevice]
    public void UnsafeMovesAndReinterpretsReferences(Device device) => device.MatchesClr(run =>
    {
        float[] x = Floats(N + 2, 5, -9, 9);
        var o = new (uint, long, nint, int, bool)[N];
        run.For(N, i =>
        {
            ref float first = ref MemoryMarshal.GetArrayDataReference(x);
            ref float mine = ref Unsafe.Add(ref first, i);
            o[i] = (Unsafe.As<float, uint>(ref mine),
                Unsafe.ReadUnaligned<long>(ref Unsafe.AddByteOffset(ref Unsafe.As<float, byte>(ref mine), 1)),
                Unsafe.ByteOffset(ref first, ref mine),
                Unsafe.BitCast<float, int>(Unsafe.Subtract(ref x[N], i)),
                Unsafe.IsNullRef(ref i % 2 == 0 ? ref mine : ref Unsafe.NullRef<float>()));
        });
        return o;
    });

    [Theory, EachDevice]
    public unsafe void PointersWalkAPinnedArray(Device device) => device.MatchesClr(run =>
    {
        short[] a = Make(4 * N, k => (short)(k * 77));
        var o = new long[N];
        run.For(N, i =>
        {
            fixed (short* start = a)
            {
                short* p = start + 4 * i;
                for (short* end = p + i % 5; p < end; p++)
                    *p = (short)-*p;
                o[i] = p - start;
            }
        });
        return (a, o);
    });

    [Theory, EachDevice]
    public unsafe void PointersReachTheBytesOfALocal(Device device) => device.MatchesClr(run =>
    {
        var o = new ulong[N];
        run.For(N, i =>
        {
            ulong word = 0x0102030405060708UL * (uint)i;
            byte* bytes = (byte*)&word;
            bytes[i % 8] ^= 0xFF;
            ((ushort*)bytes)[i % 3]++;
            o[i] = word;
        });
        return o;
    });
}
