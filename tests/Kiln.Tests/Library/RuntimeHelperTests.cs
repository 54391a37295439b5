using System.Diagnostics;
using System.Reflection;

namespace Kiln.Tests.Library;

/// <summary>Methods that the runtime implements itself, so that Kiln has to as well.</summary>
public class RuntimeHelperTests
{
    [Theory, EachDevice]
    public void NewTCallsTheConstructor(Device device) =>
        device.MapsLikeClr(i => New<Particle>().Mass + New<Key>().Id + i);

    [Theory, EachDevice]
    public void NewTWrapsTheConstructorsException(Device device) => Assert.IsType<NotSupportedException>(
        device.ThrowsLikeClr<TargetInvocationException>(run => run.For(1, _ => New<Unmakeable>())).InnerException);

    [Theory, EachDevice]
    public void MemberwiseCloneKeepsTheClassAndAllFields(Device device)
    {
        Particle[] models = [new Particle(), new Ion { Charge = 3, Mass = 9 }];
        device.MapsLikeClr(i =>
        {
            Particle copy = models[i % 2].Copy();
            copy.Mass += i;
            return (copy.Mass, models[i % 2].Mass, copy is Ion ion ? ion.Charge : -1);
        });
    }

    [Theory, EachDevice]
    public void AStructsDefaultEqualsComparesItsFields(Device device)
    {
        Key[] keys =
        [
            default, new(1, double.NaN, "a", 2), new(1, double.NaN, new string('a', 1), 2),
            new(1, double.NaN, "a", null), new(0, -0.0, null, null), new(0, 0, "b", null),
        ];
        device.MapsLikeClr(i => (keys[i % 6].Equals(keys[i / 6 % 6]), keys[i % 6].Equals(i)));
    }

    [Theory, EachDevice]
    public void BlockCopyCountsBytes(Device device) => device.MapsLikeClr(i =>
    {
        int[] words = [i, -i, 0x01020304];
        Buffer.BlockCopy(words, 5, words, i % 7, 6);
        return (words[0], words[1], words[2]);
    });

    [Theory, EachDevice]
    public void AFailedAssertionIsAnException(Device device)
    {
        // Through a delegate, since a Release build leaves out direct calls.
        var assert =
            typeof(Debug).GetMethod("Assert", [typeof(bool), typeof(string)])!.CreateDelegate<Action<bool, string>>();
        Action<int> body = i => assert(i < 5, "Too far.");
        device.For(5, body);
        Assert.Contains("Too far.", Assert.Throws<UnreachableException>(() => device.For(6, body)).Message);
    }

    [Theory, EachDevice]
    public void TextFollowsTheInvariantGlobalizationMode(Device device)
    {
        string[] words = ["kiln", "Kiln", "glaze", ""];
        device.MapsLikeClr(i =>
            (words[i % 4].StartsWith("ki"), words[i % 4].CompareTo(words[i / 4 % 4]), char.ToUpper((char)(i + 90))));
    }

    [Theory, EachDevice]
    public void AnExceptionsTypeIsComparedAsFSharpsFailurePatternDoes(Device device) => device.MapsLikeClr(i =>
    {
        try
        {
            return i % 3 == 0 ? throw new ArithmeticException() : 6 / (i % 3 - 1);
        }
        catch (Exception thrown)
        {
            _ = thrown.Message;
            return thrown.GetType().Equals(typeof(ArithmeticException)) ? -1 : -2;
        }
    });

    private static T New<T>() where T : new() => new();

    private class Particle
    {
        public int Mass = 4;

        public Particle Copy() => (Particle)MemberwiseClone();
    }

    private sealed class Ion : Particle
    {
        public int Charge;
    }

    private sealed class Unmakeable
    {
        public Unmakeable() => throw new NotSupportedException();
    }

    private readonly struct Key(int id, double weight, string? name, int? rank)
    {
        public readonly int Id = id;
        public readonly double Weight = weight;
        public readonly string? Name = name;
        public readonly int? Rank = rank;
    }
}
