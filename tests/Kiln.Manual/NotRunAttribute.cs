namespace Kiln.Manual;

/// <summary>The page's examples that make this call are only compiled, as they need hardware or a window.</summary>
[AttributeUsage(AttributeTargets.Class, AllowMultiple = true)]
public sealed class NotRunAttribute(string call) : Attribute
{
    public string Call => call;
}
