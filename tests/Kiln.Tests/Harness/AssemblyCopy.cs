using System.Reflection;

namespace Kiln.Tests.Harness;

/// <summary>Loads an assembly once more, from bytes: with the same name and module id, and without symbols.</summary>
public static class AssemblyCopy
{
    /// <summary>The copy's counterpart of a static method. An edit may change the image first.</summary>
    public static TDelegate Of<TDelegate>(TDelegate method, Action<byte[]>? edit = null) where TDelegate : Delegate
    {
        byte[] image = File.ReadAllBytes(method.Method.Module.Assembly.Location);
        edit?.Invoke(image);
        var copy = (MethodInfo)Assembly.Load(image).ManifestModule.ResolveMethod(method.Method.MetadataToken)!;
        return copy.CreateDelegate<TDelegate>();
    }
}
