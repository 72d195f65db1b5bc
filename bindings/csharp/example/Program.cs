// Each run continues from the newest autosave, clears one floor of a dungeon, and shows the save menu.
//
//     dotnet restore --source FOLDER-WITH-THE-PACKAGE && dotnet run --no-restore

using System.Numerics;
using Keepsake;

using var saves = Saves.Open("Keepsake Dungeon");

Game game = await saves.ContinueAsync<Game>("auto-*") ?? new Game();

game.Floor++;
game.Bag["gold"] = game.Bag.GetValueOrDefault("gold") + game.Monsters.Count;
game.Monsters.Clear();
for (int i = 0; i < 100 * game.Floor; i++)
    game.Monsters.Add(new Monster { Id = i, Kind = Kind.Bat, Position = new Vector2(i % 10, i / 10) });

// The snapshot is taken by the call, so a game would go on playing here.
Task saving = saves.SaveAsync("auto-*", game, new { Title = $"Floor {game.Floor}, {game.Bag["gold"]} gold" });

// What outlasts any one game has a slot of its own.
Slot<Records> records = saves.Slot<Records>("records");
records.Value.Deepest = Math.Max(records.Value.Deepest, game.Floor);
await Task.WhenAll(saving, records.SaveAsync());

foreach (SaveInfo save in await saves.ListAsync("auto-*"))
    Console.WriteLine($"{save.Slot}: {save.Problem?.Message ?? save.Title}");

internal enum Kind { Rat, Bat }

// It holds no references, so a list of these is saved as a few blocks of memory.
internal struct Monster
{
    public int Id;
    public Kind Kind;
    public Vector2 Position;
}

internal sealed class Game
{
    public int Floor { get; set; }
    public Dictionary<string, int> Bag { get; } = new() { ["torch"] = 1 };
    public List<Monster> Monsters { get; } = new();
}

internal sealed class Records
{
    public int Deepest { get; set; }
}
