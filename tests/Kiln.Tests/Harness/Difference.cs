using System.Reflection;

namespace Kiln.Tests.Harness;

/// <summary>Compares arrays and structs part by part, and floating-point numbers by their bits.</summary>
public static class Difference
{
    /// <summary>Fails the test with the first difference.</summary>
    public static void AssertNone(object? expected, object? actual, string path = "result")
    {
        if (Between(expected, actual, path) is { } difference)
            Assert.Fail(difference);
    }

    /// <summary>Describes the first difference, or gives null if there is none. All NaNs are alike.</summary>
    public static string? Between(object? expected, object? actual, string path = "result")
    {
        IEnumerable<string?> differences = (expected, actual) switch
        {
            (Array wanted, Array got) when wanted.Length == got.Length =>
                wanted.Cast<object?>().Zip(got.Cast<object?>())
                    .Select((pair, i) => Between(pair.First, pair.Second, $"{path}[{i}]")),
            (ValueType, ValueType) when expected.GetType() == actual.GetType() && HasParts(expected.GetType()) =>
                FieldsOf(expected)
                    .Select(field => Between(field.GetValue(expected), field.GetValue(actual), $"{path}.{field.Name}")),
            _ => Same(expected, actual) ? [] : [$"{path}: expected {expected ?? "null"}, got {actual ?? "null"}"],
        };
        return differences.FirstOrDefault(found => found is not null);
    }

    private static bool HasParts(Type type) => !type.IsPrimitive && !type.IsEnum && type != typeof(Half);

    private static FieldInfo[] FieldsOf(object value) =>
        value.GetType().GetFields(BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic);

    private static bool Same(object? expected, object? actual) => (expected, actual) switch
    {
        (Half wanted, Half got) => SameBits((double)wanted, (double)got),
        (float wanted, float got) => SameBits(wanted, got),
        (double wanted, double got) => SameBits(wanted, got),
        _ => Equals(expected, actual),
    };

    private static bool SameBits(double expected, double actual) =>
        double.IsNaN(expected)
            ? double.IsNaN(actual)
            : BitConverter.DoubleToInt64Bits(expected) == BitConverter.DoubleToInt64Bits(actual);
}
