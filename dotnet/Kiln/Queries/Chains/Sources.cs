namespace Kiln.Queries;

internal sealed class GeneratedQuery<T, TStage>(Device device, TStage stage, long length)
    : Query<T>(device, new(length))
    where TStage : struct, IStage<T>
{
    internal override void Feed(Consumer<T> consumer) => consumer.Consume(stage, Count.Most);

    internal override bool CollidesWith(Place place, bool inStep) => false;
}

internal sealed class ArrayQuery<T>(Device device, T[] array) : Query<T>(device, new(array.Length))
{
    internal override void Feed(Consumer<T> consumer) => consumer.Consume(new ArrayCells<T>(array), array.Length);

    internal override bool CollidesWith(Place place, bool inStep) => Place.Of(array).CollidesWith(place, inStep);
}

internal sealed class ResidentQuery<T>(Device device, DeviceMemory array, long length) : Query<T>(device, new(length))
{
    internal override void Feed(Consumer<T> consumer) =>
        consumer.Consume(new DeviceCells<T>(new(array, Count.Most)), Count.Most);

    internal override bool CollidesWith(Place place, bool inStep) =>
        Place.Of<T>(array, Count.Most).CollidesWith(place, inStep);
}
