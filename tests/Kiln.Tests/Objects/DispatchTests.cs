namespace Kiln.Tests.Objects;

public class DispatchTests
{
    private abstract class Shape
    {
        public abstract double Area { get; }

        public virtual int Corners() => 0;

        public virtual Shape Scaled(double factor) => this;

        public virtual T Choose<T>(T first, T second) => first;
    }

    private sealed class Circle(double radius) : Shape
    {
        public override double Area => Math.PI * radius * radius;

        public override Circle Scaled(double factor) => new(radius * factor);
    }

    private class Rectangle(double width, double height) : Shape
    {
        public override double Area => width * height;

        public override int Corners() => 4;

        public override Rectangle Scaled(double factor) => new(width * factor, height * factor);

        public override T Choose<T>(T first, T second) => second;
    }

    private class Frame(double side) : Rectangle(side, side)
    {
        public override double Area => base.Area - 1;

        public new virtual int Corners() => 8;

        public override Frame Scaled(double factor) => new(factor);
    }

    private sealed class OrnateFrame() : Frame(3)
    {
        public override int Corners() => base.Corners() + 100;
    }

    private sealed class Group(params Shape[] parts) : Shape
    {
        public override double Area => parts.Sum(part => part.Area);
    }

    private static readonly Shape[] Shapes = Make<Shape>(Few, i => (i % 4) switch
    {
        0 => new Circle(i),
        1 => new Rectangle(i, 0.5),
        2 => new Frame(i),
        _ => new OrnateFrame(),
    });

    [Theory, EachDevice]
    public void OverridesBaseCallsAndNewSlotsAreFollowed(Device device) =>
        device.MapsLikeClr(i => (Shapes[i].Area, Shapes[i].Corners(), (Shapes[i] as Frame)?.Corners()));

    [Theory, EachDevice]
    public void OverridesMayNarrowTheirResultType(Device device) =>
        device.MapsLikeClr(i => Shapes[i].Scaled(2).Scaled(0.3).Area);

    [Theory, EachDevice]
    public void VirtualMethodsMayBeGeneric(Device device) =>
        device.MapsLikeClr(i => (Shapes[i].Choose(1.5f, i), Shapes[i].Choose("ab", "cde").Length));

    [Theory, EachDevice]
    public void CompositesCallTheirParts(Device device)
    {
        Shape[] groups = Make<Shape>(Few, i => new Group(Shapes[i], new Group(Shapes[..(i % 3)]), new Circle(1)));
        device.MapsLikeClr(i => groups[i].Area);
    }

    [Theory, EachDevice]
    public void AClassFirstSeenAtALaterLaunchIsDispatchedToo(Device device) => device.MatchesClr(run =>
    {
        Shape[] shapes = Make<Shape>(Few, i => new Rectangle(i, 2));
        Shape single = shapes[0];
        var o = new double[Few];
        foreach (Shape newcomer in (Shape[])[shapes[1], new Frame(5), new Circle(1), new Rectangle(1, 1)])
        {
            shapes[Few - 1] = single = newcomer;
            run.For(Few, i => o[i] = o[i] * 2 + shapes[i].Area);
            run.For(Few, i => o[i] += single.Area);
        }
        return o;
    });

    private interface IFilter
    {
        float Apply(float x);

        float Twice(float x) => Apply(Apply(x));
    }

    private interface IInverting : IFilter
    {
        float IFilter.Twice(float x) => x;
    }

    private class Gain(float factor) : IFilter
    {
        public virtual float Apply(float x) => x * factor;
    }

    private sealed class Boost() : Gain(2)
    {
        public override float Apply(float x) => base.Apply(x) + 1;
    }

    private sealed class Muted() : Gain(3), IFilter
    {
        float IFilter.Apply(float x) => 0;
    }

    private sealed class Negate : IInverting
    {
        public float Apply(float x) => -x;
    }

    private struct Accumulator(float total) : IFilter
    {
        public float Apply(float x) => total += x;
    }

    [Theory, EachDevice]
    public void InterfacesReachClassesDefaultsAndBoxedStructs(Device device) => device.MatchesClr(run =>
    {
        IFilter[] filters = Make<IFilter>(Few, i => (i % 5) switch
        {
            0 => new Gain(1.3f),
            1 => new Boost(),
            2 => new Muted(),
            3 => new Negate(),
            _ => new Accumulator(i),
        });
        float[] x = Floats(Few, 1, -1, 1);
        run.For(Few, i => x[i] = filters[i].Twice(filters[i].Apply(x[i])));
        return (x, filters);
    });

    [Theory, EachDevice]
    public void ABoxedStructChangesButNotItsOriginal(Device device) => device.MapsLikeClr(i =>
    {
        static float Twice<T>(T filter) where T : IFilter => filter.Twice(1) + filter.Apply(1);

        var original = new Accumulator(i);
        IFilter boxed = original;
        return (boxed.Apply(1) + boxed.Apply(1), original.Apply(0), Twice(original), Twice(new Gain(i)));
    });

    private interface ISource<out T>
    {
        T Get();
    }

    private sealed class Constant<T>(T value) : ISource<T>
    {
        public T Get() => value;
    }

    private sealed class Both : ISource<int>, ISource<float>
    {
        int ISource<int>.Get() => 1;

        float ISource<float>.Get() => 2.5f;
    }

    [Theory, EachDevice]
    public void GenericInterfacesVaryAndMayBeImplementedTwice(Device device)
    {
        ISource<Shape>[] sources = [new Constant<Circle>(new(2)), new Constant<Frame>(new(3))];
        object[] numbers = [new Both(), new Constant<int>(7), new Constant<float>(0.5f)];
        device.MapsLikeClr(i => (sources[i % 2].Get().Area, (numbers[i % 3] as ISource<int>)?.Get(),
            (numbers[i % 3] as ISource<float>)?.Get()));
    }

    [Theory, EachDevice]
    public void ArraysImplementTheCollectionInterfaces(Device device)
    {
        IReadOnlyList<int>[] lists = [Ints(5, 2), new List<int>(Ints(3, 3)), new ArraySegment<int>(Ints(9, 4), 2, 4)];
        device.MapsLikeClr(i =>
        {
            IReadOnlyList<int> list = lists[i % 3];
            int sum = list[i % list.Count];
            foreach (int item in list)
                sum = sum * 3 + item;
            return sum;
        });
    }

    private abstract class Widget
    {
        protected Widget() => Initial = Measure();

        public int Initial { get; }

        public abstract int Measure();
    }

    private sealed class Label : Widget
    {
        private readonly int _padding = 2, _text;

        public Label(int text) => _text = text;

        public override int Measure() => _padding + _text;
    }

    [Theory, EachDevice]
    public void AConstructorCallsAnOverrideOfItsSubclass(Device device) => device.MapsLikeClr(i =>
    {
        Widget widget = new Label(i);
        return (widget.Initial, widget.Measure());
    });

    private abstract record Quote(int Size);

    private sealed record Bid(int Size, double Price) : Quote(Size);

    private sealed record Ask(int Size, double Price) : Quote(Size);

    [Theory, EachDevice]
    public void RecordsAreClonedAndComparedByTheirOwnClass(Device device)
    {
        Quote[] quotes = Make<Quote>(Few, i => i % 2 == 0 ? new Bid(i, i % 3) : new Ask(i, i % 3));
        device.MapsLikeClr(i => (quotes[i] with { Size = 4 }, quotes[i] with { Size = 4 } == quotes[4]));
    }

    [Theory, EachDevice]
    public void TheMethodsOfObjectAreDispatched(Device device)
    {
        object[] values = [1, 1L, 1.0, "one", 'o', true, Shapes[0], (1, 2), DayOfWeek.Monday, new Bid(1, 1)];
        object[] twins =
            [1, 1L, 1.0, new string("one"), 'o', true, new Circle(0), (1, 2), DayOfWeek.Monday, new Bid(1, 1)];
        device.MapsLikeClr(i => (values[i % 10].Equals(twins[i % 10]), Equals(values[i % 10], twins[i / 4])));
    }

    [Theory, EachDevice]
    public void BoxesHaveTheHashCodesOfTheirValues(Device device) => device.MatchesClr(run =>
    {
        object[] numbers = [7, -7L, 0.7, 'x'];
        var o = new int[numbers.Length];
        run.For(o.Length, i => o[i] = numbers[i].GetHashCode());
        return o;
    });

    private sealed class Noisy : Shape
    {
        public static readonly Source Line = Source.Here(below: 1);
        public override double Area => Console.Read();
    }

    [Theory, EachDevice]
    public void AnOverrideIsRefusedOnlyOnceAnObjectOfItsClassIsCaptured(Device device)
    {
        Shape[] shapes = Make<Shape>(N, _ => new Rectangle(2, 3));
        var o = new double[N];
        Action<int> measure = i => o[i] += shapes[i].Area;
        device.For(N, measure);
        shapes[70] = new Noisy();
        device.Refuses(Noisy.Line, measure);
        shapes[70] = shapes[0];
        device.For(N, measure);
        Assert.Equal(Make(N, _ => 12.0), o);
    }

    [Theory, EachDevice]
    public void AVirtualCallOnNullThrows(Device device)
    {
        Shape[] some = [.. Shapes[..^1], null!], none = new Shape[Few];
        var o = new int[Few];
        foreach (Shape[] shapes in (Shape[][])[none, some])
            device.ThrowsLikeClr<NullReferenceException>(run => run.For(Few, i => o[i] = shapes[i].Corners()));
    }
}
