using System.Numerics;

namespace Kiln;

/// <summary>A format of pixels: how one is stored, and which red, green, blue and alpha it stands for.</summary>
/// <remarks>Implement it for a format that Kiln lacks. Kernels run both methods.</remarks>
/// <typeparam name="TSelf">The implementing struct.</typeparam>
public interface IPixel<TSelf> where TSelf : unmanaged, IPixel<TSelf>
{
    /// <summary>The pixel that is nearest to a colour.</summary>
    static abstract TSelf FromVector4(Vector4 color);

    /// <summary>Red, green, blue and alpha, where 0 is none and 1 is full.</summary>
    Vector4 ToVector4();
}
