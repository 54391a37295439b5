using System.Reflection;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;

namespace Kiln.Clr;

/// <summary>IL's <c>.override</c> lets a method of any name override another, which reflection hides.</summary>
internal static class RenamedOverrides
{
    /// <summary>The type's own method of another name that overrides the called one, or its latest override.</summary>
    public static MethodInfo? Find(Type type, MethodInfo called, MethodInfo inherited)
    {
        // Few classes have such a new method, which spares most programs the time to load the metadata reader.
        bool MayOverride(MethodInfo own) =>
            own.Attributes.HasFlag(MethodAttributes.Virtual | MethodAttributes.NewSlot) && own.Name != called.Name &&
            !(own.IsPublic && own.IsFinal) && own.ReturnType.Name == called.ReturnType.Name &&
            own.GetParameters().Length == called.GetParameters().Length;

        return type != inherited.DeclaringType && !Types.IsLibrary(type) &&
            Array.Exists(type.GetMethods(Methods.Declared), MayOverride) ? Read(type, called, inherited) : null;
    }

    private static unsafe MethodInfo? Read(Type type, MethodInfo called, MethodInfo inherited)
    {
        if (!type.Assembly.TryGetRawMetadata(out byte* bytes, out int length))
            return null;
        var metadata = new MetadataReader(bytes, length);
        MethodBase Resolve(EntityHandle method) =>
            type.Module.ResolveMethod(MetadataTokens.GetToken(method), type.GenericTypeArguments, null)!;

        TypeDefinition definition =
            metadata.GetTypeDefinition((TypeDefinitionHandle)MetadataTokens.EntityHandle(type.MetadataToken));
        foreach (MethodImplementationHandle handle in definition.GetMethodImplementations())
        {
            MethodImplementation row = metadata.GetMethodImplementation(handle);
            MethodBase overridden = Resolve(row.MethodDeclaration);
            if (overridden.HasSameMetadataDefinitionAs(called) || overridden.HasSameMetadataDefinitionAs(inherited))
                return (MethodInfo)type.GetMemberWithSameMetadataDefinitionAs(Resolve(row.MethodBody));
        }
        return null;
    }
}
