using System.Numerics;
using Silk.NET.OpenGL;

namespace Kiln.Graphics.Tests;

public unsafe class OpenGlTests
{
    private const int Width = 7, Height = 5;

    private static Device DeviceOf(OpenGlRenderer renderer) =>
        Device.All.First(device => device.Capabilities.DeviceUuid == renderer.DeviceUuid);

    private static uint[] ReadTarget(GL gl)
    {
        var pixels = new uint[Width * Height];
        gl.ReadPixels(0, 0, Width, Height, PixelFormat.Rgba, PixelType.UnsignedByte, pixels.AsSpan());
        return pixels;
    }

    [Fact]
    public void VerticesThatAKernelMovesAreDrawn()
    {
        using var renderer = new OpenGlRenderer();
        (GL gl, Device device) = (renderer.Gl, DeviceOf(renderer));
        using DeviceArray<Vector2> points = device.AllocateExportable<Vector2>(Height);
        using ExternalMemory memory = points.Export();
        Assert.Equal(renderer.DriverUuid, memory.DriverUuid);

        renderer.CreateTarget(Width, Height);
        renderer.UseProgram(
            "layout(location = 0) in vec2 point; void main() { gl_Position = vec4(point, 0, 1); }",
            "out vec4 colour; void main() { colour = vec4(1); }");
        gl.BindVertexArray(gl.CreateVertexArray());
        gl.BindBuffer(BufferTargetARB.ArrayBuffer, renderer.Import(memory, Height * sizeof(Vector2)));
        gl.VertexAttribPointer(0, 2, VertexAttribPointerType.Float, false, 0, null);
        gl.EnableVertexAttribArray(0);

        for (int frame = 0; frame < 3; frame++)
        {
            device.For(Height, i =>
                points[i] = new Vector2(2 * (i + frame) + 1, 2 * i + 1) / new Vector2(Width, Height) - Vector2.One);
            gl.Clear(ClearBufferMask.ColorBufferBit);
            gl.DrawArrays(PrimitiveType.Points, 0, Height);
            renderer.Finish();
            Assert.Equal(
                Enumerable.Range(0, Width * Height).Select(at => at % Width == at / Width + frame ? uint.MaxValue : 0),
                ReadTarget(gl));
        }
    }

    [Fact]
    public void AnImageIsRenderedFilteredAndShownWithoutTheHost()
    {
        using var renderer = new OpenGlRenderer();
        (GL gl, Device device) = (renderer.Gl, DeviceOf(renderer));
        using DeviceArray<Rgba8> pixels = device.AllocateExportable<Rgba8>(Width * Height);
        var image = new DeviceImage2D<Rgba8>(pixels.Reshape(Width, Height));
        using ExternalMemory memory = image.Pixels.Export();
        uint buffer = renderer.Import(memory, Width * Height * sizeof(Rgba8));

        uint texture = renderer.CreateTarget(Width, Height);
        gl.ClearColor(1, 0.2f, 0, 1);
        gl.Clear(ClearBufferMask.ColorBufferBit);
        gl.BindBuffer(BufferTargetARB.PixelPackBuffer, buffer);
        gl.ReadPixels(0, 0, Width, Height, PixelFormat.Rgba, PixelType.UnsignedByte, null);
        gl.BindBuffer(BufferTargetARB.PixelPackBuffer, 0);
        renderer.Finish();

        device.For(Width, Height, (x, y) => image[x, y] += new Vector4(-x, y, 0, 0) / 255);

        gl.BindBuffer(BufferTargetARB.PixelUnpackBuffer, buffer);
        gl.TextureSubImage2D(texture, 0, 0, 0, Width, Height, PixelFormat.Rgba, PixelType.UnsignedByte, null);
        renderer.Finish();
        Assert.Equal(
            Enumerable.Range(0, Width * Height)
                .Select(at => 0xFF000000 | (uint)(255 - at % Width | 51 + at / Width << 8)),
            ReadTarget(gl));
    }

    [Fact]
    public void ASliceLiesAtItsOffset()
    {
        using var renderer = new OpenGlRenderer();
        (GL gl, Device device) = (renderer.Gl, DeviceOf(renderer));
        using DeviceArray<int> array = device.AllocateExportable<int>(200);
        array.CopyFrom([.. Enumerable.Range(0, 200)]);
        using ExternalMemory memory = array.Slice(64, 3).Export();
        uint buffer = renderer.Import(memory, 12), copy = gl.CreateBuffer();
        gl.NamedBufferData(copy, 12, null, GLEnum.StreamRead);
        gl.CopyNamedBufferSubData(buffer, copy, (nint)memory.Offset, 0, 12);
        var seen = new int[3];
        gl.GetNamedBufferSubData(copy, 0, 12, seen.AsSpan());
        Assert.Equal([64, 65, 66], seen);
    }
}
