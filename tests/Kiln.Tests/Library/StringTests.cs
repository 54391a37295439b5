using System.Text;

namespace Kiln.Tests.Library;

public class StringTests
{
    private static readonly string[] Stems = ["kiln", "Kiln", "glaze", "", " slip ", "kilns fire at 1200", "größe"];
    private static readonly string[] Words = Make(Few, i => Stems[i % 7] + new string('!', i / 30));

    [Theory, EachDevice]
    public void StringsAreComparedByTheirCharacters(Device device) => device.MapsLikeClr(i =>
        (Words[i] == "kiln", Words[i] != Words[i / 2], Math.Sign(string.CompareOrdinal(Words[i], "h")),
            string.IsNullOrEmpty(Words[i]), Words[i].Equals("KILN", StringComparison.OrdinalIgnoreCase)));

    [Theory, EachDevice]
    public void ASwitchChoosesByString(Device device) => device.MapsLikeClr(i => Words[i] switch
    {
        "kiln" => 1,
        "Kiln" => 2,
        "glaze" => 3,
        "" => 4,
        "größe" => 5,
        "clay" or "slip" or "kiln!" => 6,
        [' ', .., var last] => last,
        _ => -1,
    });

    [Theory, EachDevice]
    public void StringsAreSearched(Device device) => device.MapsLikeClr(i => (Words[i].IndexOf('l'),
        Words[i].LastIndexOf('i'), Words[i].Contains("fire"), Words[i].StartsWith("ki", StringComparison.Ordinal),
        Words[i].EndsWith('!'), Words[i].AsSpan().Trim().Length, Words[i].Count(char.IsAsciiLetterLower)));

    [Theory, EachDevice]
    public void AHashCodeIsTheHosts(Device device) =>
        device.MapsLikeClr(i => (Words[i].GetHashCode(), HashCode.Combine(i, Words[i].Length)));

    [Theory, EachDevice]
    public void StringsAreCutAndJoined(Device device) => device.MapsLikeClr(i =>
        (Words[i][..(Words[i].Length / 2)], Words[i] + "-" + Words[0], Words[i].Trim(), new string('x', i % 4),
            Words[i].Replace('l', 'L'), new string(Words[i].ToCharArray())));

    [Theory, EachDevice]
    public void TextIsBuiltFromCharacters(Device device) => device.MapsLikeClr(i =>
    {
        var text = new StringBuilder();
        for (int rest = i; rest > 0; rest /= 2)
            text.Append((char)('0' + rest % 2)).Append(Words[rest]);
        return text.ToString();
    });

    [Theory, EachDevice]
    public void RunesAreDecoded(Device device)
    {
        byte[] text = Encoding.UTF8.GetBytes(string.Concat(Make(9, _ => "aß€😀")));
        device.MapsLikeClr(i => (Rune.DecodeFromUtf8(text.AsSpan(i), out Rune rune, out int used), rune.Value, used));
    }

    [Theory, EachDevice]
    public void FormattingANumberIsRefused(Device device)
    {
        var o = new int[N];
        device.Refuses(i => o[i] = $"row {i * 0.5}".Length);
        device.Refuses(i => o[i] = (i * 0.5).ToString().Length);
    }
}
