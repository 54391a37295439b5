namespace Kiln.Tests.Tuning;

public class PtxTests
{
    private static bool IsCuda(Device device) => device.Id.StartsWith("cuda", StringComparison.Ordinal);

    private static void RequireCuda(Device device) => Assert.SkipUnless(IsCuda(device), "PTX needs CUDA.");

    [Theory, EachDevice, Memory.DebugDevice]
    public void AKernelMayHavePtxForCudaAndCSharpForTheRest(Device device)
    {
        var results = new (uint Reversed, bool KnowsArchitecture)[3];
        device.For(3, i =>
        {
            uint reversed = (uint)(i & 1) << 31 | (uint)(i & 2) << 29;
            if (Target.IsCuda)
                Ptx.Compute("brev.b32 %0, %1;", out reversed, i);
            results[i] = (reversed, Ptx.Architecture >= 75);
        });
        Assert.Equal([(0, IsCuda(device)), (1u << 31, IsCuda(device)), (1u << 30, IsCuda(device))], results);
    }

    [Theory, EachDevice]
    public void OperandsOfEveryTypeArriveInOrder(Device device)
    {
        RequireCuda(device);
        var results = new ((short, double, bool, long, float, Half), int)[2];
        device.For(2, i =>
        {
            Ptx.Compute("""
                {
                    .reg .b32 sum;
                    add.s16 %0, %6, 1;
                    add.f64 %1, %7, %7;
                    not.pred %2, %8;
                    add.s32 sum, %9, %10;
                    mad.wide.s32 %3, sum, 2, %11;
                    bra $skip;
                    trap;
                $skip:
                    cvt.f32.f16 %4, %12;
                    cvt.rn.f16.f32 %5, %13;
                }
                """, out results[i].Item1, ((short)-5, 0.25, i == 0, (i, 3), 1L << 40, (Half)1.5, 2.5f));
            Ptx.Run("mov.u32 %0, %%ctaid.x; mov.u32 %0, %laneid;", out results[i].Item2);
        });
        Assert.Equal(((short)-4, 0.5, false, (1L << 40) + 6, 1.5f, (Half)2.5), results[0].Item1);
        Assert.Equal((((short)-4, 0.5, true, (1L << 40) + 8, 1.5f, (Half)2.5), 1), results[1]);
    }

    [Theory, EachDevice]
    public void AddressesAreInTheirOwnSpaceAndArraysTravel(Device device)
    {
        RequireCuda(device);
        int[] source = [5, 6, 7, 8];
        byte[] target = [1, 1, 1, 1, 1];
        device.Launch(1, 4, g =>
        {
            SharedArray<int> shared = g.Shared<int>(4);
            int local = 0;
            Ptx.Run("{ .reg .b32 word; ld.global.b32 word, [%0]; st.shared.b32 [%1], word; }",
                (Ptx.Reads(in source[g.LocalIndex]), Ptx.Writes(ref shared[g.LocalIndex])));
            g.Barrier();
            Ptx.Run("st.local.b32 [%0], %1;", (Ptx.Writes(ref local), shared[3 - g.LocalIndex]));
            Ptx.Run("st.global.b8 [%0], %1;", (Ptx.Writes(ref target[g.LocalIndex]), local));
        });
        Assert.Equal([8, 7, 6, 5, 1], target);
    }

    [Theory, EachDevice]
    public void OtherDevicesRefuseIt(Device device)
    {
        Assert.SkipWhen(IsCuda(device), "CUDA runs PTX.");
        Assert.Contains("Target.IsCuda", device.Refuses(_ => Ptx.Run("membar.gl;")));
        Assert.Throws<PlatformNotSupportedException>(() => Device.Debug.For(1, _ => Ptx.Run("membar.gl;")));
    }

    [Theory, EachDevice]
    public void BadCallsAreRefusedWithTheirLine(Device device)
    {
        RequireCuda(device);
        string text = "membar.gl;";
        var data = new int[N];
        Assert.Contains("constant", device.Refuses(_ => Ptx.Run(text)));
        Assert.Contains("Byte", device.Refuses(i => Ptx.Run("mov.b32 _, %0;", (i, (byte)i))));
        Assert.Contains("operand", device.Refuses(i => Ptx.Compute("add.s32 %0, %1, %2;", out data[i], i)));
        Assert.Contains("Ptx.Run",
            device.Refuses(i => Ptx.Compute("atom.global.inc.u32 %0, [%1], 9;", out int _, Ptx.Writes(ref data[i]))));
    }

    [Theory, EachDevice]
    public void TextThatTheDriverRejectsIsQuoted(Device device)
    {
        RequireCuda(device);
        var refusal = Assert.Throws<KernelCompileException>(() => device.For(1, i => Ptx.Run("frobnicate.b32 %0;", i)));
        Assert.Contains("frobnicate.b32 %r", refusal.Message);
        device.IsUsable();
    }
}
