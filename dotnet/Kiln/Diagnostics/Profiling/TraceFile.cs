using System.Buffers;
using System.Diagnostics;
using System.Text.Json;
using Kiln.Interop;
using Microsoft.Win32.SafeHandles;

namespace Kiln.Diagnostics;

/// <summary>Writes Chrome's trace format, which Perfetto opens. The file is complete after each launch.</summary>
internal sealed class TraceFile
{
    /// <summary>Streams have tracks beside the threads'.</summary>
    private const int FirstStreamTrack = 1 << 30;

    private readonly string path;
    private readonly SafeFileHandle file;
    private readonly ArrayBufferWriter<byte> buffer = new();
    private readonly HashSet<int> namedTracks = [];
    private readonly long origin = Stopwatch.GetTimestamp();

    /// <summary>Where the closing bracket is.</summary>
    private long end = 1;

    private TraceFile(string path)
    {
        // Child processes and other ranks inherit the variable, and would write over each other.
        (this.path, file) = (path, File.OpenHandle(path, FileMode.Create, FileAccess.Write, FileShare.None));
        RandomAccess.Write(file, "[]"u8, 0);
    }

    public static TraceFile? Create(string path)
    {
        try
        {
            return new TraceFile(path);
        }
        catch (Exception failure) when (failure is IOException or UnauthorizedAccessException or NotSupportedException)
        {
            Notices.Once($"the trace cannot be written to {path}: {failure.Message}");
            return null;
        }
    }

    public static string NameOf(Phase phase) => phase switch
    {
        Phase.Compile => "compile",
        Phase.Kernel => "kernel",
        Phase.Upload => "upload",
        Phase.Download => "download",
        _ => "copy",
    };

    public void Write(Measurement measured, StreamTrack? stream)
    {
        lock (buffer)
        {
            buffer.ResetWrittenCount();
            double start = Stopwatch.GetElapsedTime(origin, measured.Start).TotalSeconds;
            NameTrack(measured.Thread, "thread", measured.Thread);
            Slice(measured.Kernel ?? "copy", "call", measured.Thread, start, measured.Seconds, json =>
            {
                json.WriteString("device", measured.Device.Id);
                if (measured.Kernel != null)
                    json.WriteNumber("items", measured.Items);
                if (measured.Failure != null)
                    json.WriteString("error", measured.Failure.GetType().FullName);
            });
            foreach (NativeSpan span in measured.Spans)
            {
                bool isQueued = span.IsQueued != 0;
                int track = isQueued ? FirstStreamTrack + stream!.Number : measured.Thread;
                if (isQueued)
                    NameTrack(track, $"{measured.Device.Id} stream", stream!.Number);
                string name = (isQueued ? measured.Kernel : null) ?? NameOf(span.Phase);
                Slice(name, NameOf(span.Phase), track, start + span.Begin, span.End - span.Begin, json =>
                {
                    if (span.Phase is not (Phase.Compile or Phase.Kernel))
                        json.WriteNumber("bytes", span.Bytes);
                });
            }
            Flush();
        }
    }

    private void Flush()
    {
        buffer.Write("]"u8);
        try
        {
            RandomAccess.Write(file, buffer.WrittenSpan, end);
            end += buffer.WrittenCount - 1;
        }
        catch (IOException failure)
        {
            Notices.Once($"the trace cannot be written to {path}: {failure.Message}");
        }
    }

    private void NameTrack(int track, string kind, int number)
    {
        if (namedTracks.Add(track))
            Event("thread_name", "M", track, _ => { }, json => json.WriteString("name", $"{kind} {number}"));
    }

    private void Slice(
        string name, string category, int track, double start, double seconds, Action<Utf8JsonWriter> arguments) =>
        Event(name, "X", track, json =>
        {
            json.WriteString("cat", category);
            json.WriteNumber("ts", Math.Round(start * 1e6, 3));
            json.WriteNumber("dur", Math.Round(seconds * 1e6, 3));
        }, arguments);

    private void Event(
        string name, string kind, int track, Action<Utf8JsonWriter> members, Action<Utf8JsonWriter> arguments)
    {
        buffer.Write(end + buffer.WrittenCount > 1 ? ",\n"u8 : "\n"u8);
        using var json = new Utf8JsonWriter(buffer);
        json.WriteStartObject();
        json.WriteString("name", name);
        json.WriteString("ph", kind);
        json.WriteNumber("pid", Environment.ProcessId);
        json.WriteNumber("tid", track);
        members(json);
        json.WriteStartObject("args");
        arguments(json);
        json.WriteEndObject();
        json.WriteEndObject();
    }
}
