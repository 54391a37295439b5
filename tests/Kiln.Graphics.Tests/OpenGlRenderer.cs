using System.Runtime.InteropServices;
using Silk.NET.OpenGL;

namespace Kiln.Graphics.Tests;

/// <summary>An OpenGL context without a window, which is current on the thread that made it.</summary>
public sealed unsafe partial class OpenGlRenderer : IDisposable
{
    private const string Egl = "libEGL.so.1";
    private const uint Surfaceless = 0x31DD, OpenGlApi = 0x30A2;
    private const uint OpaqueFd = 0x9586, DeviceUuidName = 0x9597, DriverUuidName = 0x9598;

    private readonly nint display, context;

    public OpenGlRenderer()
    {
        display = eglGetPlatformDisplay(Surfaceless, 0, 0);
        Assert.Equal(1, eglInitialize(display, 0, 0) & eglBindAPI(OpenGlApi));
        context = eglCreateContext(display, 0, 0, 0);
        Assert.Equal(1, eglMakeCurrent(display, 0, 0, context));
        Gl = GL.GetApi(eglGetProcAddress);
        Assert.True(Gl.IsExtensionPresent("GL_EXT_memory_object_fd"));

        byte* uuid = stackalloc byte[16];
        var getIndexed = (delegate* unmanaged<uint, uint, byte*, void>)eglGetProcAddress("glGetUnsignedBytei_vEXT");
        getIndexed(DeviceUuidName, 0, uuid);
        DeviceUuid = new Guid(new ReadOnlySpan<byte>(uuid, 16), bigEndian: true);
        ((delegate* unmanaged<uint, byte*, void>)eglGetProcAddress("glGetUnsignedBytevEXT"))(DriverUuidName, uuid);
        DriverUuid = new Guid(new ReadOnlySpan<byte>(uuid, 16), bigEndian: true);
    }

    public GL Gl { get; }

    public Guid DeviceUuid { get; }

    public Guid DriverUuid { get; }

    /// <summary>A buffer object from the start of the memory to the end of the array's bytes.</summary>
    public uint Import(ExternalMemory memory, long bytes)
    {
        var create = (delegate* unmanaged<int, uint*, void>)eglGetProcAddress("glCreateMemoryObjectsEXT");
        var import = (delegate* unmanaged<uint, long, uint, int, void>)eglGetProcAddress("glImportMemoryFdEXT");
        var store = (delegate* unmanaged<uint, long, uint, long, void>)eglGetProcAddress("glNamedBufferStorageMemEXT");
        uint memoryObject, buffer = Gl.CreateBuffer();
        create(1, &memoryObject);
        import(memoryObject, memory.Size, OpaqueFd, memory.DetachHandle());
        store(buffer, memory.Offset + bytes, memoryObject, 0);
        Finish();
        return buffer;
    }

    /// <summary>Binds a framebuffer of RGBA bytes, and gives its texture.</summary>
    public uint CreateTarget(int width, int height)
    {
        Gl.CreateTextures(TextureTarget.Texture2D, 1, out uint texture);
        Gl.TextureStorage2D(texture, 1, SizedInternalFormat.Rgba8, (uint)width, (uint)height);
        uint framebuffer = Gl.CreateFramebuffer();
        Gl.NamedFramebufferTexture(framebuffer, FramebufferAttachment.ColorAttachment0, texture, 0);
        Gl.BindFramebuffer(FramebufferTarget.Framebuffer, framebuffer);
        Gl.Viewport(0, 0, (uint)width, (uint)height);
        return texture;
    }

    public void UseProgram(string vertex, string fragment)
    {
        uint program = Gl.CreateProgram();
        (ShaderType, string)[] stages = [(ShaderType.VertexShader, vertex), (ShaderType.FragmentShader, fragment)];
        foreach ((ShaderType stage, string source) in stages)
        {
            uint shader = Gl.CreateShader(stage);
            Gl.ShaderSource(shader, "#version 330\n" + source);
            Gl.CompileShader(shader);
            Gl.AttachShader(program, shader);
        }
        Gl.LinkProgram(program);
        Gl.UseProgram(program);
    }

    public void Finish()
    {
        Gl.Finish();
        Assert.Equal(GLEnum.NoError, Gl.GetError());
    }

    public void Dispose()
    {
        Assert.Equal(1, eglMakeCurrent(display, 0, 0, 0) & eglDestroyContext(display, context));
        Gl.Dispose();
    }

    [LibraryImport(Egl)]
    private static partial nint eglGetPlatformDisplay(uint platform, nint native, nint attributes);

    [LibraryImport(Egl)]
    private static partial int eglInitialize(nint display, nint major, nint minor);

    [LibraryImport(Egl)]
    private static partial int eglBindAPI(uint api);

    [LibraryImport(Egl)]
    private static partial nint eglCreateContext(nint display, nint config, nint shared, nint attributes);

    [LibraryImport(Egl)]
    private static partial int eglDestroyContext(nint display, nint context);

    [LibraryImport(Egl)]
    private static partial int eglMakeCurrent(nint display, nint draw, nint read, nint context);

    [LibraryImport(Egl, StringMarshalling = StringMarshalling.Utf8)]
    private static partial nint eglGetProcAddress(string name);
}
