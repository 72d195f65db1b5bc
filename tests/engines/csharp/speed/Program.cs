// Speed FOLDER: what saving and loading 10,000 entities costs the game's thread, with Keepsake and with
// System.Text.Json and a file. The two take turns, and each figure is a median of that thread's CPU time,
// which other work on the machine does not add to.

using System.Numerics;
using System.Runtime.InteropServices;
using System.Text.Json;
using System.Text.Json.Serialization;
using System.Text.Json.Serialization.Metadata;
using Keepsake;

const int Entities = 10_000, WarmUp = 60, Rounds = 61;
string folder = args[0];
var random = new Random(1);
using var saves = Saves.Open("speed", folder);

Vector3 Place() => new(random.NextSingle() * 1000, random.NextSingle() * 1000, random.Next(8));
Creature NewCreature(int id) => new()
{
    Id = id,
    Name = $"creature {id}",
    Kind = (Kind)(id % 3),
    Hp = random.Next(500),
    Speed = random.Next(100) / 10f,
    Alive = id % 7 != 0,
    Position = Place(),
};
IEnumerable<int> ids = Enumerable.Range(0, Entities);

Console.WriteLine($"{"10,000 entities",-24}{"",6}{"JSON, ms",10}{"Keepsake",10}{"ratio",8}");
Compare("List of objects", "objects", ids.Select(NewCreature).ToList(), Json.Default.ListCreature);
Compare("List of records", "records", ids.Select(NewCreature)
    .Select(each => new Beast(each.Id, each.Name, each.Kind, each.Hp, each.Speed, each.Alive, each.Position))
    .ToList(), Json.Default.ListBeast);
Compare("Dictionary of objects", "map", ids.ToDictionary(id => id, NewCreature), Json.Default.DictionaryInt32Creature);
Compare("Array of plain structs", "structs", ids.Select(NewCreature).Select(creature => new Mote
{
    Id = creature.Id,
    Kind = creature.Kind,
    Hp = creature.Hp,
    Speed = creature.Speed,
    Alive = creature.Alive,
    Position = creature.Position,
}).ToArray(), Json.Default.MoteArray);

// JSON has its fastest form: generated code, and UTF-8 bytes.
void Compare<T>(string title, string name, T world, JsonTypeInfo<T> json) where T : notnull
{
    string file = Path.Combine(folder, name + ".json");
    Slot<T> slot = saves.Slot<T>(name);
    List<double>[] times = { new(), new(), new(), new() };
    for (int round = 0; round < WarmUp + Rounds; round++)
    {
        slot.Value = world;
        Task saving = Task.CompletedTask;
        double[] taken = new double[times.Length];
        taken[0] = Time(() => File.WriteAllBytes(file, JsonSerializer.SerializeToUtf8Bytes(world, json)));
        taken[1] = Time(() => saving = slot.SaveAsync());
        saving.Wait();
        slot.Dispose(); // A slot does not decode again what it has just written.
        taken[2] = Time(() => JsonSerializer.Deserialize(File.ReadAllBytes(file), json));
        taken[3] = Time(() => slot = saves.Slot<T>(name));
        for (int i = 0; round >= WarmUp && i < taken.Length; i++)
            times[i].Add(taken[i]);
    }
    if (JsonSerializer.Serialize(slot.Value, json) != File.ReadAllText(file))
        throw new InvalidOperationException("The two did not save the same world.");

    double[] median = times.Select(each => each.Order().ElementAt(Rounds / 2)).ToArray();
    void Row(string first, string what, double theirs, double ours) =>
        Console.WriteLine($"{first,-23}{what,7}{theirs,10:F2}{ours,10:F2}{theirs / ours,7:F1}x");
    Row(title, "save", median[0], median[1]);
    Row("", "load", median[2], median[3]);
}

static double Time(Action action)
{
    const int ThreadCpuClock = 3;
    _ = clock_gettime(ThreadCpuClock, out TimeSpec start);
    action();
    _ = clock_gettime(ThreadCpuClock, out TimeSpec end);
    return (end.Seconds - start.Seconds) * 1e3 + (end.Nanoseconds - start.Nanoseconds) / 1e6;
}

[DllImport("libc")]
static extern int clock_gettime(int clock, out TimeSpec time);

internal readonly record struct TimeSpec(long Seconds, long Nanoseconds);

internal enum Kind { Rat, Bat, Wolf }

internal sealed class Creature
{
    public int Id { get; set; }
    public string Name { get; set; } = "";
    public Kind Kind { get; set; }
    public int Hp { get; set; }
    public float Speed { get; set; }
    public bool Alive { get; set; }
    public Vector3 Position { get; set; }
}

internal sealed record Beast(int Id, string Name, Kind Kind, int Hp, float Speed, bool Alive, Vector3 Position);

internal struct Mote
{
    public int Id;
    public Kind Kind;
    public int Hp;
    public float Speed;
    public bool Alive;
    public Vector3 Position;
}

[JsonSourceGenerationOptions(IncludeFields = true)]
[JsonSerializable(typeof(List<Creature>))]
[JsonSerializable(typeof(Dictionary<int, Creature>))]
[JsonSerializable(typeof(List<Beast>))]
[JsonSerializable(typeof(Mote[]))]
internal sealed partial class Json : JsonSerializerContext
{
}
