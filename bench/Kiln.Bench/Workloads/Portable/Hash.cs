using System.Numerics;

namespace Kiln.Bench.Workloads;

/// <summary>Key stretching by rounds of 32-bit and 64-bit multiply, rotate and xor.</summary>
internal static class Hash
{
    public static Workload Create(Size size)
    {
        int count = size == Size.Full ? 2_000_000 : 1000;
        ulong[] keys = new Random(11).Many(count, r => (ulong)r.NextInt64());
        var digests = new uint[count];
        return new(new Launch(typeof(Kernel<,>), count, new { count, rounds = 24, keys, digests }), digests);
    }

    internal struct Kernel<TKeys, TDigests>(int rounds, TKeys keys, TDigests digests) : IPortable1D
        where TKeys : struct, IArray<ulong>
        where TDigests : struct, IArray<uint>
    {
        public void Run(int i)
        {
            ulong wide = keys[i];
            uint narrow = (uint)i;
            for (int round = 0; round < rounds; round++)
            {
                wide = (wide ^ (wide >> 29)) * 0xD1342543DE82EF95 + narrow;
                narrow = BitOperations.RotateLeft(narrow ^ (uint)(wide >> 32), 13) * 0x9E3779B1 + (uint)round;
            }
            digests[i] = narrow ^ (uint)wide;
        }
    }
}
