namespace Kiln.Manual.Given;

// The Blur sample runs the same calls on real files.
[NotRun("SKBitmap.Decode")]
public static class ImagesPage;
