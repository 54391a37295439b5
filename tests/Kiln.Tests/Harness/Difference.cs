using System.Linq.Expressions;
using System.Reflection;
using System.Runtime.CompilerServices;

namespace Kiln.Tests.Harness;

/// <summary>
/// Compares arrays, structs and objects part by part, and floating-point numbers by their bits. Two graphs of objects
/// must also share objects in the same way.
/// </summary>
public sealed class Difference
{
    private const BindingFlags OwnFields =
        BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.DeclaredOnly;

    private static readonly ConditionalWeakTable<FieldInfo, Func<object, object?>> PackedReaders = [];

    /// <summary>The objects met so far on each side, numbered in the order of meeting.</summary>
    private readonly Dictionary<object, int> _expected = new(ReferenceEqualityComparer.Instance),
        _actual = new(ReferenceEqualityComparer.Instance);

    /// <summary>Fails the test with the first difference.</summary>
    public static void AssertNone(object? expected, object? actual, string path = "result")
    {
        if (Between(expected, actual, path) is { } difference)
            Assert.Fail(difference);
    }

    /// <summary>Describes the first difference, or gives null if there is none. All NaNs are alike.</summary>
    public static string? Between(object? expected, object? actual, string path = "result") =>
        new Difference().Compare(expected, actual, path).FirstOrDefault();

    private IEnumerable<string> Compare(object? expected, object? actual, string path) => (expected, actual) switch
    {
        (Array wanted, Array got) when wanted.Length == got.Length => wanted.Cast<object?>().Zip(got.Cast<object?>())
            .SelectMany((pair, i) => Compare(pair.First, pair.Second, $"{path}[{i}]")),
        ({ }, { }) when expected.GetType() == actual.GetType() && HasFields(expected) =>
            expected is ValueType ? CompareFields(expected, actual, path) : CompareObjects(expected, actual, path),
        _ => Same(expected, actual) ? [] : [$"{path}: expected {expected ?? "null"}, got {actual ?? "null"}"],
    };

    private IEnumerable<string> CompareObjects(object expected, object actual, string path)
    {
        bool isNew = _expected.TryAdd(expected, _expected.Count);
        _actual.TryAdd(actual, _actual.Count);
        if (_expected[expected] != _actual[actual])
            return [$"{path}: expected {(isNew ? "an object of its own" : "an object that was met before")}"];
        return isNew ? CompareFields(expected, actual, path) : [];
    }

    private IEnumerable<string> CompareFields(object expected, object actual, string path) =>
        FieldsOf(expected.GetType())
            .SelectMany(field => Compare(Read(field, expected), Read(field, actual), $"{path}.{field.Name}"));

    // On arm64, reflection ends the process when it reads a misaligned field.
    private static object? Read(FieldInfo field, object owner) =>
        field.DeclaringType!.StructLayoutAttribute is { Pack: > 0 and < 8 }
            ? PackedReaders.GetValue(field, CompileReader)(owner)
            : field.GetValue(owner);

    private static Func<object, object?> CompileReader(FieldInfo field)
    {
        ParameterExpression owner = Expression.Parameter(typeof(object));
        Expression value = Expression.Field(Expression.Convert(owner, field.DeclaringType!), field);
        return Expression.Lambda<Func<object, object?>>(Expression.Convert(value, typeof(object)), owner).Compile();
    }

    private static IEnumerable<FieldInfo> FieldsOf(Type? type) =>
        type is null ? [] : FieldsOf(type.BaseType).Concat(type.GetFields(OwnFields));

    private static bool HasFields(object value) =>
        !value.GetType().IsPrimitive && value is not (Enum or Half or string or Array or Delegate or MemberInfo);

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
