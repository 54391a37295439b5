using System.Reflection;
using System.Text;
using Kiln.Cli.Finding;
using Kiln.Clr;
using Kiln.Interop;
using Kiln.Launching;

namespace Kiln.Cli.Exporting;

/// <summary>Makes a struct kernel's code and C header, for hosts without .NET.</summary>
internal static unsafe class Exporter
{
    public static (byte[] Code, string Header) Export(FoundKernel found, Device target, string name)
    {
        if (found.Shape.HasGroups)
            throw new KernelCompileException("A kernel with groups cannot be exported.");
        var kernel = new Kernel(target, found.Body, found.Shape, []);
        var types = new CTypes(name);
        Type body = found.Body.DeclaringType!.BaseType!;
        var arguments = new CArguments(
            kernel.Plan, body.GetField("kernel", BindingFlags.Instance | BindingFlags.NonPublic)!, types);
        IEnumerable<string> sites = Enumerable.Range(0, (int)Native.SiteCount(kernel.Handle))
            .Select(site => $"        {CNames.Quote(Describe(kernel, (uint)site))},\n");

        NativeBytes code, launcher;
        Native.Check(Native.ExportKernel(kernel.Handle, name, &code, &launcher));
        return (code.ToArray(), $$"""
            /* Written by kiln compile. Each build of the kernel needs the header that was written with it. */
            #pragma once

            #include <math.h>
            #include <stdbool.h>
            #include <stddef.h>
            #include <stdint.h>
            #include <stdlib.h>
            #include <string.h>

            #ifdef __cplusplus
            extern "C" {
            #endif

            {{types.Declarations}}/* The kernel's fields, then the other objects' fields and statics that it uses. */
            typedef struct {{name}}_arguments {
            {{(arguments.Members.Length > 0 ? arguments.Members : "    char unused;\n")}}} {{name}}_arguments;

            static inline void {{name}}_pack(const {{name}}_arguments* arguments, uint64_t* slots, uint64_t* bytes) {
                (void)arguments, (void)slots, (void)bytes;
            {{arguments.Statements}}}

            /* What a fault's site throws in .NET, and where. */
            static inline const char* {{name}}_describe(uint64_t site) {
                static const char* const sites[] = {
            {{string.Concat(sites)}}    };
                return site < sizeof sites / sizeof *sites ? sites[site] : "";
            }
            {{Encoding.UTF8.GetString(launcher.ToArray())}}
            #ifdef __cplusplus
            }
            #endif

            """);
    }

    private static string Describe(Kernel kernel, uint site)
    {
        (SiteKind kind, string trace, _) = FaultSite.Read(kernel, site);
        string thrown = kind switch
        {
            SiteKind.Null => nameof(NullReferenceException),
            SiteKind.Index or SiteKind.ArrayIndex => nameof(IndexOutOfRangeException),
            SiteKind.DivideByZero => nameof(DivideByZeroException),
            SiteKind.Overflow => nameof(OverflowException),
            SiteKind.StackLimit or SiteKind.CallDepth => nameof(InsufficientExecutionStackException),
            _ => "A throw statement",
        };
        return string.Join(
            '\n', [thrown, .. trace.Split('\n').Where(line => line.StartsWith("   at ", StringComparison.Ordinal))]);
    }
}
