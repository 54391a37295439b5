using System.Runtime.InteropServices;
using Kiln.Tests.Library;

namespace Kiln.Sweep.Accuracy;

/// <summary>GNU MPFR, which rounds each function correctly at any precision. Here that is 128 bits.</summary>
internal static unsafe class Mpfr
{
    private const int Bits = 128, StructBytes = 32, ToNearest = 0;

    private static readonly nint Library = NativeLibrary.Load("libmpfr.so.6");
    private static readonly nint X = New(), Y = New(), Result = New();
    private static readonly delegate* unmanaged<nint, double, int, int> Set =
        (delegate* unmanaged<nint, double, int, int>)Find("set_d");
    private static readonly delegate* unmanaged<nint, int, double> Get =
        (delegate* unmanaged<nint, int, double>)Find("get_d");
    private static readonly delegate* unmanaged<nint, nint, nint, int, int> Subtract =
        (delegate* unmanaged<nint, nint, nint, int, int>)Find("sub");
    private static readonly delegate* unmanaged<nint, nint, long, int, int> Scale =
        (delegate* unmanaged<nint, nint, long, int, int>)Find("mul_2si");

    /// <summary>A function's value at a point, as the nearest double, and its distance from a candidate.</summary>
    /// <param name="function">The function.</param>
    /// <param name="x">Its argument.</param>
    /// <param name="y">Its second argument, if it takes one.</param>
    /// <param name="candidate">What a device gave.</param>
    /// <param name="lastPlace">Gives the power of two that is the distance's unit, from the value.</param>
    public static (double Value, double Distance) Compare(
        Transcendental function, double x, double y, double candidate, Func<double, int> lastPlace)
    {
        nint code = Find(function.ToString().Split("Of")[0].ToLowerInvariant());
        Set(X, x, ToNearest);
        Set(Y, y, ToNearest);
        if (function is Transcendental.Atan2 or Transcendental.Pow)
            ((delegate* unmanaged<nint, nint, nint, int, int>)code)(Result, X, Y, ToNearest);
        else
            ((delegate* unmanaged<nint, nint, int, int>)code)(Result, X, ToNearest);
        double value = Get(Result, ToNearest);
        Set(X, candidate, ToNearest);
        Subtract(Result, Result, X, ToNearest);
        Scale(Result, Result, -lastPlace(value), ToNearest);
        return (value, Math.Abs(Get(Result, ToNearest)));
    }

    private static nint Find(string name) => NativeLibrary.GetExport(Library, "mpfr_" + name);

    private static nint New()
    {
        nint number = Marshal.AllocHGlobal(StructBytes);
        ((delegate* unmanaged<nint, long, void>)Find("init2"))(number, Bits);
        return number;
    }
}
