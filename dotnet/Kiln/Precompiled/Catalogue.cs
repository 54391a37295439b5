using System.Runtime.CompilerServices;
using Kiln.Clr;
using Kiln.Interop;
using Kiln.Launching;
using Kiln.Structs;

namespace Kiln.Precompiled;

/// <summary>The kernels that the build compiled into the program.</summary>
internal static class Catalogue
{
    public const string AssemblyName = "Kiln.Precompiled", TypeName = "Kernels", MethodName = nameof(OfferAll);

    private static readonly Dictionary<Type, Offers> ByBody = [];

    static Catalogue()
    {
        if (KernelImage.IsOn)
            OfferAll(null);
    }

    /// <summary>The generated code calls this for each kernel, kind of device and request.</summary>
    public static void Offer(Type body, string kind, string request, Action<KernelImage> fill)
    {
        if (!ByBody.TryGetValue(body, out Offers? offers))
            ByBody[body] = offers = new Offers();
        offers.Images.Add((kind, request, fill));
    }

    public static string Describe(NativeRequest request) => request.ToString();

    public static Kernel Find(StructBody body, Device device, in Extent extent)
    {
        if (!ByBody.TryGetValue(body.GetType(), out Offers? offers))
        {
            throw Refusal(body, "",
                "The build finds the launches of a generic kernel only where the code names its type arguments, and " +
                "those of a group kernel only where the group's size is a constant.");
        }
        foreach (Kernel kernel in offers.Loaded)
        {
            if (kernel.Suits(device, extent))
                return kernel;
        }
        return Load(offers, body, device, extent);
    }

    public static KernelCompileException Lacks(StructBody body, HashSet<object> classes) => Refusal(
        body, $" for objects of {string.Join(", ", classes.Select(known => (known as DelegateClass)?.Type ?? known))}",
        "A precompiled kernel knows arrays, lists and those of the program's own classes whose methods can run in " +
        "it. It cannot call a captured delegate, or a virtual method of System.Object on a captured object.");

    private static Kernel Load(Offers offers, StructBody body, Device device, in Extent extent)
    {
        string kind = device.KindName, request = Describe(Kernel.RequestOf(device.Options, extent));
        if (!offers.Images.Exists(image => image.Kind == kind))
            throw Refusal(body, $" for {kind}", $"Add {kind} to the project's KilnDevices property.");
        Action<KernelImage> fill = offers.Images.Find(image => image.Kind == kind && image.Request == request).Fill ??
            throw Refusal(body, " with these options" + (extent.HasGroups ? " and this group size" : ""),
                "Name the options in the project, as in <KilnOptions Include=\"Math=Fast,BoundsChecks=false\" />" +
                (extent.HasGroups ? ", and launch with a constant size." : "."));

        // Outside the lock, since this runs static constructors.
        var image = new KernelImage();
        fill(image);
        Kernel loaded = image.Load(device, extent);
        lock (offers)
            offers.Loaded = [.. offers.Loaded, loaded];
        return loaded;
    }

    private static KernelCompileException Refusal(StructBody body, string how, string advice) =>
        new($"{body.KernelType} was not compiled{how} when this program was built.\n  {advice}");

    [UnsafeAccessor(UnsafeAccessorKind.StaticMethod)]
    private static extern void OfferAll([UnsafeAccessorType($"{TypeName}, {AssemblyName}")] object? kernels);

    private sealed class Offers
    {
        public volatile Kernel[] Loaded = [];

        public List<(string Kind, string Request, Action<KernelImage> Fill)> Images { get; } = [];
    }
}
