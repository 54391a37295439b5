namespace Kiln.Clr;

// These mirror src/clr/questions.h and src/clr/metadata.h, which say what each means.

internal enum Question
{
    Body, Type, Layout, Field, FieldData, Method, MethodBody, Token, Dispatch, DefaultConstructor, IsAssignable,
    CoreType, Initialize, Evaluate, FusesEstimates, SourceLine, DisplayName, Classes, Class, DelegateClass, HiddenField,
    Relative, Override,
    Columns,
    SourcePosition,
    Text,
}

internal enum TypeKind { Void, I8, U8, I16, U16, I32, U32, I64, U64, F32, F64, Pointer, ByRef, Struct, Class, Array }
