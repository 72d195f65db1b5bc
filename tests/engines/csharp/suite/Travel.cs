using System;
using System.Collections.Generic;
using System.Linq;
using System.Numerics;
using Keepsake;

/// <summary>
/// The save that every binding writes and reads: <c>write FOLDER SLOT</c>, or <c>read FOLDER SLOT OTHER</c>.
/// With <c>write-own FOLDER</c> and <c>read-own FOLDER</c>, the forms that are C#'s own.
/// </summary>
internal sealed class Travel
{
    public string Name;
    public long Gold;
    public double Speed;
    public bool Alive;
    public List<object> Bag;
    public int[] None;
    public Dictionary<string, bool> Flags;
    public byte[] Seed;
    public Dictionary<int, string> Doors;
    public Vector2 At;
    public UnityEngine.Color Tint;

    [Flags]
    private enum Skills { Swim = 1, Fly = 4 }

    private sealed record Own(
        Skills Skills, DayOfWeek Day, char Letter, decimal Price, BigInteger Stars, Guid Id, DateTime Born,
        DateTimeOffset Met, TimeSpan Played, ulong Seed, Quaternion Turn, (int, string) Pair)
    {
        public static readonly Own Sample = new(
            Skills.Swim | Skills.Fly, DayOfWeek.Friday, 'é', 1.50m, BigInteger.Pow(10, 30),
            new Guid("00112233-4455-6677-8899-aabbccddeeff"), new DateTime(2001, 2, 3, 4, 5, 6, DateTimeKind.Utc),
            new DateTimeOffset(2001, 2, 3, 4, 5, 6, TimeSpan.FromHours(2)), TimeSpan.FromSeconds(90061.5),
            ulong.MaxValue, new Quaternion(0, 0.5f, 0, 1), (7, "lamp"));
    }

    public static Travel Sample() => new()
    {
        Name = "Adé",
        Gold = 9007199254740993,
        Speed = 1.0,
        Alive = true,
        Bag = new() { "lamp", 2L },
        None = Array.Empty<int>(),
        Flags = new(),
        Seed = new byte[] { 0, 255, 16 },
        Doors = new() { [7] = "open" },
        At = new Vector2(1.5f, -2),
        Tint = new UnityEngine.Color { r = 1, g = 0.5f, b = 0.25f, a = 1 },
    };

    public static int Run(string[] args)
    {
        using var saves = Saves.Open("travel", args[1]);
        if (args[0] == "write-own")
            return saves.SaveAsync("csharp", Own.Sample).Result == "csharp" ? 0 : 1;
        if (args[0] == "read-own")
            return saves.LoadAsync<Own>("csharp").Result == Own.Sample ? 0 : 1;
        if (args[0] == "write")
        {
            saves.SaveAsync(args[2], Sample(), new { Title = "From csharp" }).Wait();
            return 0;
        }
        Travel found = saves.LoadAsync<Travel>(args[2]).Result;
        if (!found.IsSample())
        {
            Console.Error.WriteLine($"csharp found {SaveValue.From(found)}");
            return 1;
        }
        saves.SaveAsync(args[3], found).Wait();
        return 0;
    }

    public bool IsSample()
    {
        Travel sample = Sample();
        return (Name, Gold, Speed, Alive, At) == (sample.Name, sample.Gold, sample.Speed, sample.Alive, sample.At) &&
            Tint.Equals(sample.Tint) && None?.Length == 0 && Flags?.Count == 0 &&
            Bag?.SequenceEqual(sample.Bag) == true && Seed?.SequenceEqual(sample.Seed) == true &&
            Doors?.SequenceEqual(sample.Doors) == true;
    }
}
