namespace Kiln;

/// <summary>A loop body written as a struct, whose fields are what a lambda would capture.</summary>
/// <remarks>
/// Unlike a lambda, such a kernel can be compiled at build time, for NativeAOT and trimmed programs. Each item gets its
/// own copy of the struct, so results belong in the arrays and objects that its fields refer to.
/// </remarks>
public interface IKernel
{
    /// <summary>Runs one item.</summary>
    void Execute(int index);
}

/// <summary>An <see cref="IKernel"/> with a 64-bit index.</summary>
public interface IKernel64
{
    /// <summary>Runs one item.</summary>
    void Execute(long index);
}

/// <summary>An <see cref="IKernel"/> with two indices, of which x is the one that is adjacent in memory.</summary>
public interface IKernel2D
{
    /// <summary>Runs one cell.</summary>
    void Execute(int x, int y);
}

/// <summary>An <see cref="IKernel"/> with three indices, of which x is the one that is adjacent in memory.</summary>
public interface IKernel3D
{
    /// <summary>Runs one cell.</summary>
    void Execute(int x, int y, int z);
}

/// <summary>An <see cref="IKernel"/> whose items work in groups.</summary>
public interface IGroupKernel
{
    /// <summary>Runs one item.</summary>
    void Execute(Group group);
}

/// <summary>An <see cref="IKernel"/> whose items work in groups of two dimensions.</summary>
public interface IGroupKernel2D
{
    /// <summary>Runs one item.</summary>
    void Execute(Group2D group);
}

/// <summary>An <see cref="IKernel"/> whose items work in groups of three dimensions.</summary>
public interface IGroupKernel3D
{
    /// <summary>Runs one item.</summary>
    void Execute(Group3D group);
}
