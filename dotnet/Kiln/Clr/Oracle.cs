using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;
using System.Runtime.Intrinsics.Arm;
using System.Runtime.Intrinsics.X86;
using System.Text;
using Kiln.Interop;
using Kiln.Overrides;

namespace Kiln.Clr;

/// <summary>Answers the compiler's questions about one body, by reflection.</summary>
internal sealed unsafe class Oracle(MethodInfo body, object[] classes)
{
    private static readonly Type[] CoreTypes =
    [
        typeof(sbyte), typeof(byte), typeof(short), typeof(ushort), typeof(int), typeof(uint), typeof(long),
        typeof(ulong), typeof(float), typeof(double), typeof(object), typeof(string), typeof(Type), typeof(Exception),
        typeof(NullReferenceException), typeof(IndexOutOfRangeException), typeof(DivideByZeroException),
        typeof(OverflowException), typeof(void*), typeof(InvalidCastException),
        typeof(ArrayTypeMismatchException), typeof(Enum), typeof(Array), typeof(char),
        typeof(System.Collections.IEnumerator),
    ];

    private byte[] answer = GC.AllocateArray<byte>(1024, pinned: true);
    private int length, questions;
    private volatile int openQuestion;
    private Exception? failure;

    public Handles Handles { get; } = new();

    public object[] Classes => classes;

    /// <summary>The number of the question that is being answered, from 1, or else zero.</summary>
    public int OpenQuestion => openQuestion;

    /// <summary>The types whose static constructors the kernel counts on.</summary>
    public List<Type> Initialized { get; } = [];

    /// <summary>
    /// The handles of objects that the compiler took from a static field or property, each with that.
    /// </summary>
    public List<(int Handle, MemberInfo Source)> Evaluated { get; } = [];

    /// <summary>Compiles the body, and returns the kiln_kernel.</summary>
    public nint Compile(nint device, NativeRequest request) => Compile(device, request, null);

    /// <summary>With <paramref name="findings"/>, also inspects the body.</summary>
    public nint Compile(nint device, NativeRequest request, NativeBytes* findings)
    {
        GCHandle self = GCHandle.Alloc(this);
        nint kernel;
        Status status;
        try
        {
            status = findings == null
                ? Native.CompileKernel(device, &request, &Ask, GCHandle.ToIntPtr(self), &kernel)
                : Native.InspectKernel(device, &request, &Ask, GCHandle.ToIntPtr(self), &kernel, findings);
        }
        finally
        {
            self.Free();
        }

        if (failure is TypeInitializationException or OutOfMemoryException)
            ExceptionDispatchInfo.Throw(failure);
        if (failure != null)
            throw new KernelCompileException($"The code of this kernel cannot be read: {failure.Message}", failure);
        Native.Check(status);
        return kernel;
    }

    [UnmanagedCallersOnly]
    private static int Ask(nint context, int question, int first, int second, NativeBytes* result)
    {
        var self = (Oracle)GCHandle.FromIntPtr(context).Target!;
        try
        {
            (self.length, self.openQuestion) = (0, ++self.questions);
            self.Answer((Question)question, first, second);
            *result = new NativeBytes { Data = (byte*)Unsafe.AsPointer(ref self.answer[0]), Size = self.length };
            return 1;
        }
        catch (Exception thrown)
        {
            self.failure = thrown;
            return 0;
        }
        finally
        {
            self.openQuestion = 0;
        }
    }

    private void Answer(Question question, int first, int second)
    {
        switch (question)
        {
            case Question.Body: WriteHandle(body); break;
            case Question.Type: Describe(Handles.Type(first)); break;
            case Question.Layout: DescribeLayout(Handles.Type(first)); break;
            case Question.Field: Describe(Handles.Field(first)); break;
            case Question.FieldData: WriteBytes(Fields.ConstantData(Handles.Field(first))); break;
            case Question.Method: Describe(Handles.Method(first)); break;
            case Question.MethodBody: DescribeBody(Handles.Method(first)); break;
            case Question.Token: WriteHandle(Methods.Resolve(Handles.Method(first), second)); break;
            case Question.Dispatch: WriteHandle(Methods.Dispatch(Handles.Type(first), Handles.Method(second))); break;
            case Question.DefaultConstructor:
                WriteHandle(Handles.Type(first) is { IsAbstract: false } made ? made.GetConstructor([]) : null);
                break;
            case Question.IsAssignable: WriteFlags(Handles.Type(first).IsAssignableTo(Handles.Type(second))); break;
            case Question.CoreType: WriteHandle(CoreTypes[first]); break;
            case Question.Initialize: Initialize(Handles.Type(first)); break;
            case Question.Evaluate: DescribeValue(Handles[first]); break;
            case Question.FusesEstimates: WriteFlags(Fma.IsSupported || AdvSimd.IsSupported); break;
            case Question.SourceLine: WriteUtf8(SourceLines.Describe(Handles.Method(first), second)); break;
            case Question.DisplayName: WriteUtf8(DisplayNames.Of((MemberInfo)Handles[first])); break;
            case Question.Text: WriteUtf8((string)Handles[first]); break;
            case Question.Classes: WriteHandles(classes); break;
            case Question.Class: DescribeClass(Handles[first]); break;
            case Question.DelegateClass:
                WriteHandle(new DelegateClass(Handles.Type(first), (MethodInfo)Handles[Math.Abs(second)], second < 0));
                break;
            case Question.HiddenField:
                WriteHandle(HiddenFields.Of((HiddenFields.Kind)first, second == 0 ? null : Handles.Type(second)));
                break;
            case Question.Relative:
                WriteHandle(first == 0 ? Handles.Type(second).BaseType : Handles.Type(second).MakeArrayType());
                break;
            case Question.Override:
                WriteHandle(OverrideTable.Find(Handles.Method(first), second == 0 ? null : Handles.Type(second)));
                break;
            case Question.Columns:
                foreach (Columns.Column column in Columns.ColumnLayout.Of(Handles.Type(first)))
                {
                    WriteInt(column.Offset);
                    WriteInt((int)column.Kind);
                }
                break;
            case Question.SourcePosition: DescribePosition(Handles.Method(first), second); break;
            default: throw new ArgumentOutOfRangeException(nameof(question));
        }
    }

    private void Initialize(Type type)
    {
        RuntimeHelpers.RunClassConstructor(type.TypeHandle);
        Initialized.Add(type);
    }

    private void Describe(Type type)
    {
        TypeKind kind = Types.KindOf(type);
        bool isLibrary = !type.HasElementType && Types.IsLibrary(type);
        WriteText(isLibrary ? (type.IsGenericType ? type.GetGenericTypeDefinition() : type).FullName ?? "" : "");
        WriteInt((int)kind);
        WriteFlags(
            type.IsEnum,
            type.IsPrimitive,
            type.IsSealed && !type.IsArray,
            type.IsAssignableTo(typeof(Exception)),
            isLibrary,
            !isLibrary && (type.Attributes & TypeAttributes.BeforeFieldInit) == 0 && type.TypeInitializer != null,
            type.IsAssignableTo(typeof(DeviceMemory)),
            type.IsSZArray,
            type.IsAssignableTo(typeof(Delegate)));
        WriteInt(kind == TypeKind.Void || type.ContainsGenericParameters ? 0 : RuntimeHelpers.SizeOf(type.TypeHandle));
        WriteInt(type.IsArray ? type.GetArrayRank() : 0);
        WriteHandle(type.GetElementType());
        WriteHandles(type.GenericTypeArguments);
    }

    private void DescribeLayout(Type type)
    {
        WriteFlags(type.IsExplicitLayout || type.StructLayoutAttribute?.Size > 0);
        WriteHandles(type.GetFields(
            BindingFlags.DeclaredOnly | BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic));
    }

    private void Describe(FieldInfo field)
    {
        Type owner = field.DeclaringType ?? typeof(object);
        bool hasData = (field.Attributes & FieldAttributes.HasFieldRVA) != 0;
        WriteText(field.Name);
        WriteFlags(
            field.IsStatic,
            field.IsStatic && !hasData && field.IsDefined(typeof(ThreadStaticAttribute)),
            hasData,
            !field.IsStatic && !owner.IsValueType && owner.IsExplicitLayout,
            field.IsInitOnly);
        WriteHandle(owner == typeof(HiddenFields.Thrown) ? typeof(Exception) : owner);
        WriteHandle(field.FieldType);
        WriteInt(!field.IsStatic && owner.IsValueType ? Fields.OffsetOf(field) : 0);
    }

    private void Describe(MethodBase method)
    {
        WriteText(method.Name);
        WriteFlags(
            method.IsStatic,
            method.IsVirtual && !method.IsFinal,
            (method.Attributes & MethodAttributes.PinvokeImpl) != 0,
            (method.MethodImplementationFlags & MethodImplAttributes.Synchronized) != 0,
            method is ConstructorInfo && Types.HasFinalizer(method.DeclaringType!));
        WriteHandle(method.DeclaringType ?? typeof(object));
        WriteHandle((method as MethodInfo)?.ReturnType ?? typeof(void));
        WriteHandles(Array.ConvertAll(method.GetParameters(), parameter => parameter.ParameterType));
        WriteHandles(method.IsGenericMethod ? method.GetGenericArguments() : []);
    }

    private void DescribeBody(MethodBase method)
    {
        MethodBody? code = Methods.BodyOf(method);
        byte[] il = code?.GetILAsByteArray() ?? [];
        WriteInt(il.Length);
        WriteBytes(il);
        WriteFlags(code?.InitLocals ?? false);

        IList<LocalVariableInfo> locals = code?.LocalVariables ?? Array.Empty<LocalVariableInfo>();
        WriteInt(locals.Count);
        foreach (LocalVariableInfo local in locals)
            WriteHandle(local.LocalType);

        IList<ExceptionHandlingClause> clauses = code?.ExceptionHandlingClauses
            ?? Array.Empty<ExceptionHandlingClause>();
        WriteInt(clauses.Count);
        foreach (ExceptionHandlingClause clause in clauses)
        {
            WriteInt((int)clause.Flags);
            WriteInt(clause.TryOffset);
            WriteInt(clause.TryOffset + clause.TryLength);
            WriteInt(clause.HandlerOffset);
            WriteInt(clause.HandlerOffset + clause.HandlerLength);
            WriteHandle(clause.Flags == ExceptionHandlingClauseOptions.Clause ? clause.CatchType : null);
            WriteInt(clause.Flags == ExceptionHandlingClauseOptions.Filter ? clause.FilterOffset : 0);
        }
    }

    private void DescribePosition(MethodBase method, int offset)
    {
        (string path, int line) = SourceLines.Find(method, offset) ?? ("", 0);
        WriteText(path);
        WriteInt(line);
    }

    private void DescribeClass(object known)
    {
        var call = known as DelegateClass;
        WriteHandle(call?.Type ?? known);
        WriteHandle(call?.Method);
        WriteFlags(call?.IsVirtual ?? false);
    }

    private void DescribeValue(object member)
    {
        object? value = member is FieldInfo field ? Fields.FinalValue(field) : ((MethodInfo)member).Invoke(null, null);
        if (member is MethodInfo && value is bool flag)
        {
            WriteFlags(flag);
            return;
        }
        if (value != null)
            Evaluated.Add((Handles.Of(value), (MemberInfo)member));
        WriteHandle(value);
        WriteHandle(value == null ? null : DelegateClass.Of(value));
    }

    private void WriteHandle(object? member) => WriteInt(member == null ? 0 : Handles.Of(member));

    private void WriteHandles(IReadOnlyList<object> members)
    {
        WriteInt(members.Count);
        for (int i = 0; i < members.Count; i++)
            WriteHandle(members[i]);
    }

    /// <summary>Packs the flags into one integer, from the lowest bit up.</summary>
    private void WriteFlags(params bool[] flags)
    {
        int bits = 0;
        for (int i = 0; i < flags.Length; i++)
            bits |= flags[i] ? 1 << i : 0;
        WriteInt(bits);
    }

    /// <summary>For an answer that is all text, and so needs no length.</summary>
    private void WriteUtf8(string text) => WriteBytes(Encoding.UTF8.GetBytes(text));

    private void WriteText(string text)
    {
        byte[] bytes = Encoding.UTF8.GetBytes(text);
        WriteInt(bytes.Length);
        WriteBytes(bytes);
    }

    private void WriteInt(int value) => WriteBytes(new ReadOnlySpan<byte>(&value, sizeof(int)));

    private void WriteBytes(ReadOnlySpan<byte> bytes)
    {
        if (length + bytes.Length > answer.Length)
        {
            byte[] larger = GC.AllocateArray<byte>(2 * (length + bytes.Length), pinned: true);
            answer.CopyTo(larger, 0);
            answer = larger;
        }
        bytes.CopyTo(answer.AsSpan(length));
        length += bytes.Length;
    }
}
