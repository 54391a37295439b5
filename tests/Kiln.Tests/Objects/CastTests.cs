namespace Kiln.Tests.Objects;

public class CastTests
{
    private interface IPet;

    private class Animal
    {
        public int Legs { get; init; } = 4;
    }

    private class Dog : Animal, IPet;

    private sealed class Puppy : Dog;

    private sealed class Bird : Animal;

    private static readonly object?[] Things =
    [
        new Animal(), new Dog { Legs = 3 }, new Puppy(), new Bird { Legs = 2 }, null, "text", 7, 7u, 2.5,
        DayOfWeek.Friday, (1, 2L), new int[2], new Dog[3], new int[1, 1], new List<int>(),
    ];

    private static object? Thing(int i) => Things[i % Things.Length];

    [Theory, EachDevice]
    public void ClassesAndInterfacesAreTested(Device device) => device.MapsLikeClr(i =>
        (Thing(i) is Animal, Thing(i) is Dog, Thing(i) is Puppy, Thing(i) is IPet, Thing(i) is IComparable,
            Thing(i) is ValueType, Thing(i) is Enum));

    [Theory, EachDevice]
    public void ArraysAreTestedWithTheClrsVariance(Device device) => device.MapsLikeClr(i =>
        (Thing(i) is int[], Thing(i) is uint[], Thing(i) is Animal[], Thing(i) is Puppy[], Thing(i) is Array,
            Thing(i) is IEnumerable<IPet>, Thing(i) is IList<int>));

    [Theory, EachDevice]
    public void PatternsTestTypesAndProperties(Device device) => device.MapsLikeClr(i => Thing(i) switch
    {
        Dog { Legs: < 4 } dog => dog.Legs,
        Animal { Legs: var legs } and not IPet => -legs,
        int and > 5 => 50,
        double real => (int)(real * 10),
        DayOfWeek.Friday => 13,
        ValueTuple<int, long>(var a, var b) => a + (int)b,
        "text" => 4,
        Array array => array.Length * 100 + array.Rank,
        null => 0,
        _ => -1,
    });

    [Theory, EachDevice]
    public void GetTypeIsExact(Device device) => device.MapsLikeClr(i =>
        (Thing(i)?.GetType() == typeof(Dog), Thing(i)?.GetType() == Thing(i / 2)?.GetType()));

    [Theory, EachDevice]
    public void NullablesBoxAsTheirValueOrAsNull(Device device) => device.MapsLikeClr(i =>
    {
        int? maybe = i % 3 == 0 ? null : i;
        object? boxed = maybe;
        return (boxed is null, boxed is int, (int?)boxed, Thing(i) as double?);
    });

    [Theory, EachDevice]
    public void UnboxingNeedsTheExactTypeOrItsEnum(Device device) => device.MapsLikeClr(i =>
    {
        try { return (int)Thing(i)!; }
        catch (InvalidCastException) { return -1; }
        catch (NullReferenceException) { return -2; }
    });

    [Theory, EachDevice]
    public void ABoxIsACopyWithItsOwnIdentity(Device device) => device.MapsLikeClr(i =>
    {
        (int, float) pair = (i, 1);
        object first = pair, second = i % 2 == 0 ? first : pair;
        pair.Item1++;
        return (first == second, first.Equals(second), ((int, float))second);
    });

    [Theory, EachDevice]
    public void GenericCodeCastsToItsArgument(Device device)
    {
        static T OrElse<T>(object? value, T fallback) => value is T match ? match : fallback;

        var stray = new Dog { Legs = 9 };
        device.MapsLikeClr(i => (OrElse(Thing(i), -1), OrElse(Thing(i), stray).Legs, OrElse(Thing(i), "").Length));
    }

    [Theory, EachDevice]
    public void ABadCastNamesBothTypes(Device device)
    {
        Animal[] animals = Make<Animal>(Few, i => i == 30 ? new Bird() : new Puppy());
        object[] numbers = Make(Few, i => i == 9 ? 9L : (object)i);
        var o = new int[Few];
        device.ThrowsLikeClr<InvalidCastException>(run => run.For(Few, i => o[i] = ((Dog)animals[i]).Legs));
        device.ThrowsLikeClr<InvalidCastException>(run => run.For(Few, i => o[i] = (int)numbers[i]));
    }

    [Theory, EachDevice]
    public void ACovariantArrayChecksWhatIsStored(Device device)
    {
        Animal[] dogs = new Dog[Few];
        device.ThrowsLikeClr<ArrayTypeMismatchException>(run =>
            run.For(Few, i => dogs[i] = i == 20 ? new Bird() : i % 2 == 0 ? new Puppy() : null!));
        device.ThrowsLikeClr<ArrayTypeMismatchException>(run => run.For(Few, i => Volatile.Write(ref dogs[i], null!)));
        device.ThrowsLikeClr<ArrayTypeMismatchException>(run => run.For(Few, i => dogs.AsSpan()[i] = null!));
    }
}
