namespace System.Runtime.CompilerServices;

/// <summary>
/// Lets the generated assembly name private members. The runtime knows it by name, but does not declare it.
/// </summary>
[AttributeUsage(AttributeTargets.Assembly, AllowMultiple = true)]
internal sealed class IgnoresAccessChecksToAttribute(string assemblyName) : Attribute
{
    public string AssemblyName => assemblyName;
}
