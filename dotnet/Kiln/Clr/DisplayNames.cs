using System.Reflection;

namespace Kiln.Clr;

/// <summary>Undoes the names that compilers make up, for messages.</summary>
internal static class DisplayNames
{
    public static string Of(MemberInfo member) => member switch
    {
        Type { HasElementType: true } type =>
            Of(type.GetElementType()!) + type.Name[type.GetElementType()!.Name.Length..],
        Type { IsConstructedGenericType: true } type =>
            $"{Plain(type)}<{string.Join(", ", type.GenericTypeArguments.Select(Of))}>",
        Type type => Plain(type),
        FieldInfo field => field.Name.StartsWith('<') ? Bracketed(field.Name) : field.Name,
        _ => OfMethod(member),
    };

    private static string OfMethod(MemberInfo method)
    {
        Type? owner = method.DeclaringType;
        while (owner is { IsNested: true } && owner.Name.Contains("<>"))
            owner = owner.DeclaringType;
        string type = owner == null ? "" : Plain(owner), name = method.Name;

        // C# calls a lambda <Outer>b__0 and a local function <Outer>g__Name|0. F# makes a class Outer@LINE.
        return name switch
        {
            ".ctor" => $"new {type}",
            _ when name.Contains(">b__") => $"a lambda in {type}.{Bracketed(name)}",
            _ when name.Contains(">g__") => $"{type}.{name.Split(">g__")[^1].Split('|')[0]}",
            _ when type.Contains('@') => $"a function in {type.Split('@')[0]}",
            ['g' or 's', 'e', 't', '_', ..] => $"{type}.{name[4..]}",
            _ => owner == null ? name : $"{type}.{name}",
        };
    }

    private static string Plain(Type type) => type.Name.Split('`')[0];

    private static string Bracketed(string name) => name.TrimStart('<').Split('>')[0] is [_, ..] inner ? inner : "this";
}
