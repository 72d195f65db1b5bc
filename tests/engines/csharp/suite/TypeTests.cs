using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Numerics;
using System.Runtime.InteropServices;
using Keepsake;
using U = UnityEngine;

internal sealed class TypeTests : Fixture
{
    private enum Job : short { Thief = -1, Cook = 5, Chef = Cook }

    [Flags]
    private enum Marks : ulong { Wet = 1, Hot = 1UL << 63 }

    private struct Stats
    {
        public bool Awake;
        public double Mass;
    }

    private struct Beast
    {
        public byte Hp;
        public long Id;
        public Job Job { get; set; }
        public Vector3 At;
        public Stats Stats;
        [NotSaved] public int Scratch;

        public static Beast Number(int i) => new()
        {
            Hp = (byte)i,
            Id = long.MinValue + i,
            Job = i % 3 == 0 ? Job.Thief : (Job)(i % 7),
            At = new Vector3(i, 0.7f, -i),
            Stats = new Stats { Awake = i % 2 == 0, Mass = i / 3.0 },
        };
    }

    [StructLayout(LayoutKind.Sequential, Pack = 1)]
    private struct Tight
    {
        public byte A;
        public double B;
        public short C;
    }

    private class Base { public byte First = 1; }

    private sealed class Hero : Base
    {
        [U.SerializeField] private int gold = 2;
        [Saved("hp_left")] private short hp = 3;
        [field: U.SerializeField] private int Luck { get; set; } = 4;
        private int level = 5;
        [NotSaved] public int Cache = 6;
        [NonSerialized] public Action OnHit;
        public static int Count = 7;

        public event Action Died { add { } remove { } }

        public string NPCName { get; private set; } = "Ada";
        public List<int> Keys { get; } = new();
        public int Gold { get => gold; set => gold = value; }
        public int Level { get => level; set => level = value; }
        public int Sum => gold + hp + Luck + level;

        public void Rename(string name) => (NPCName, hp, Luck) = (name, 30, 40);
    }

    private sealed class Thing
    {
        public int Id;
        public string Name;
        public Beast Pet;
        public int? Charge;
        public List<Thing> Parts;
    }

    private sealed class NoCase
    {
        public Dictionary<string, int> Counts = new(StringComparer.OrdinalIgnoreCase) { ["torch"] = 1 };
        public HashSet<string> Seen = new(StringComparer.OrdinalIgnoreCase);
    }

    private abstract class Item { }

    private sealed class Sword : Item { public int Edge; }

    private sealed class Potion : Item { public int Sips; }

    private sealed class Secret { public int Pin; }

    public void TheSharedSampleIsStoredInTheTaggedForm()
    {
        Check(RoundTrip(Travel.Sample()).IsSample());
        Equal(Stored(), "{'name':'Adé','gold':9007199254740993,'speed':1.0,'alive':true,'bag':['lamp',2],'none':[]," +
            "'flags':{},'seed':{'$bytes':'AP8Q'},'doors':{'$map':[[7,'open']]},'at':{'$vector2':[1.5,-2.0]}," +
            "'tint':{'$color':[1.0,0.5,0.25,1.0]}}");
    }

    public void IntegersKeepTheirExtremes()
    {
        var least = (sbyte.MinValue, short.MinValue, int.MinValue, long.MinValue);
        var most = (byte.MaxValue, ushort.MaxValue, uint.MaxValue, ulong.MaxValue, long.MaxValue);
        Equal(RoundTrip((least, most)), (least, most));
        Equal(Stored("/item2/item4"), "18446744073709551615");
    }

    public void FloatsKeepTheirBits()
    {
        double[] doubles = { double.NaN, double.PositiveInfinity, double.NegativeInfinity, -0.0, double.Epsilon, 0.1 };
        float[] floats = { float.NaN, float.NegativeInfinity, -0f, float.MaxValue, float.Epsilon, 0.7f };
        foreach (int times in new[] { 1, 10 })
        {
            var (d, f) = RoundTrip((Repeat(doubles, times), Repeat(floats, times)));
            Same(d, Repeat(doubles, times));
            Same(f, Repeat(floats, times));
            Check(1 / d[3] < 0 && 1 / f[2] < 0);
            Equal(Stored("/item2/5"), "0.7");
        }
    }

    private static T[] Repeat<T>(T[] items, int times) => Enumerable.Repeat(items, times).SelectMany(x => x).ToArray();

    public void TextKeepsNulsAndAnyScript()
    {
        string[] texts = { "", "a\0b", "日本語 🗡", new string('é', 5000), null };
        Same(RoundTrip(texts), texts);
        Equal(RoundTrip(new Dictionary<string, int> { ["a\0/~"] = 1, [""] = 2 })["a\0/~"], 1);
    }

    public void DatesAndTheLikeAreTextInAnyCulture()
    {
        var comma = (CultureInfo)CultureInfo.InvariantCulture.Clone();
        comma.NumberFormat.NumberDecimalSeparator = ",";
        CultureInfo.CurrentCulture = comma;
        var time = new DateTime(2026, 1, 2, 3, 4, 5, DateTimeKind.Utc).AddTicks(1);
        var all = (1.50m, time, new DateTimeOffset(time), TimeSpan.MinValue, Guid.NewGuid(), 'é',
            BigInteger.Pow(10, 30));
        Equal(RoundTrip(all), all);
        Equal(RoundTrip(all).time.Kind, DateTimeKind.Utc);
        Equal(Stored("/item1"), "'1.50'");
    }

    public void EnumsAreSavedByName()
    {
        var all = (Job.Thief, Job.Chef, (Job)(-9), Marks.Hot, Marks.Hot | Marks.Wet);
        Equal(RoundTrip(all), all);
        Equal(Stored(), "{'item1':'Thief','item2':'Cook','item3':-9,'item4':'Hot','item5':'Wet, Hot'}");
    }

    [Flags]
    private enum Moves { Swim = 1, Fly = 2, Dig = int.MinValue }

    [Flags]
    private enum LaterMoves { Run = 1, Swim = 2, Fly = 4, Dig = 8 }

    public void FlagsSurviveBeingRenumbered()
    {
        foreach (int times in new[] { 1, 10 })
        {
            Moves[] moves = Repeat(new[] { Moves.Swim | Moves.Fly, Moves.Fly, Moves.Dig | Moves.Swim | (Moves)64,
                (Moves)0, (Moves)64 }, times);
            Same(RoundTrip(moves), moves);
            Has(Stored(), "['Swim, Fly','Fly','Swim, Dig, 64',0,64");
            Same(Wait(Saves.LoadAsync<LaterMoves[]>("save")).Select(each => (int)each),
                Repeat(new[] { 6, 4, 74, 0, 64 }, times));
        }
        Moves[] many = Enumerable.Range(-5000, 10000).Select(i => (Moves)i).ToArray();
        Same(RoundTrip(many), many);
        foreach (string wrong in new[] { "Swim, Run", "Swim,", "Swim, 4294967296" })
            Fails(Status.Invalid, "a name of the enum Moves", () => SaveValue.From(wrong).Get<Moves>());
    }

    public void PublicAndMarkedMembersAreSaved()
    {
        var hero = new Hero { Gold = 20, Level = 50, Cache = 60, Keys = { 8 }, OnHit = () => { } };
        hero.Rename("Bo");
        Hero back = RoundTrip(hero);
        Equal(Stored(), "{'first':1,'gold':20,'hp_left':30,'luck':40,'npcName':'Bo','keys':[8],'level':50}");
        Equal((back.Sum, back.Cache, back.NPCName, back.Keys[0]), (140, 6, "Bo", 8));
    }

    public void EveryCollectionKeepsItsOrder()
    {
        int[] some = { 3, 1, 2 };
        var back = RoundTrip((new Queue<int>(some), new Stack<int>(some), new LinkedList<int>(some),
            new SortedSet<int>(some), new HashSet<int>(some), (IReadOnlyList<int>)some.ToList(), new[] { some, null }));
        Same(back.Item1, 3, 1, 2);
        Same(back.Item2, 2, 1, 3);
        Same(back.Item3, 3, 1, 2);
        Same(back.Item4, 1, 2, 3);
        Check(back.Item5.SetEquals(some));
        Same(back.Item6, 3, 1, 2);
        Check(back.Item7[0][2] == 2 && back.Item7[1] == null);
        Equal(RoundTrip(new SortedList<int, int> { [2] = 1, [1] = 5 }).Values[0], 5);
        Equal(RoundTrip(new SortedDictionary<string, int> { ["b"] = 1, ["a"] = 5 }).First().Value, 5);
    }

    public void ACollectionKeepsTheComparerOfItsDefault()
    {
        NoCase back = RoundTrip(new NoCase { Counts = new() { ["Rope"] = 2 }, Seen = { "Cave" } });
        Check(back.Counts["ROPE"] == 2 && back.Seen.Contains("CAVE"));
        Check(!back.Counts.ContainsKey("torch"), "what the player used up has come back");
    }

    private sealed class Ordered
    {
        private Dictionary<string, int> bag = new(StringComparer.OrdinalIgnoreCase);

        public SortedSet<int> Top = new(Comparer<int>.Create((x, y) => y - x));
        public SortedSet<string> Names;
        public Dictionary<string, HashSet<string>> Seen = new(StringComparer.Ordinal);
        public Shelf Shelf = new() { Tags = new(StringComparer.OrdinalIgnoreCase) };

        public Dictionary<string, int> Bag { get => bag; set => bag = value; }
    }

    private sealed class Shelf { public HashSet<string> Tags; }

    public void AComparerIsKeptBehindAPropertyAndFurtherIn()
    {
        foreach (int count in new[] { 1, 20 })
        {
            var ordered = new Ordered { Bag = { ["Rope"] = 2 }, Top = { 1, 3 }, Shelf = { Tags = { "Old" } } };
            Ordered back = RoundTrip(Enumerable.Repeat(ordered, count).ToList())[0];
            Check(back.Bag.ContainsKey("ROPE") && back.Shelf.Tags.Contains("OLD"));
            Same(back.Top, 3, 1);
        }
    }

    public void AComparerThatWouldBeLostIsRefused()
    {
        void Refused<T>(string place, T value) =>
            Fails(Status.Invalid, place + ": a load would lose", () => Saves.SaveAsync("save", value));
        var noCase = new HashSet<string>(StringComparer.OrdinalIgnoreCase);
        Refused("/seen/cave", new Ordered { Seen = { ["cave"] = noCase } });
        Refused("/names", new Ordered { Names = new(StringComparer.Ordinal) });
        Refused("/bag", new Ordered { Bag = new(StringComparer.InvariantCulture) });
        Refused("/0/tags", Enumerable.Repeat(new Shelf { Tags = noCase }, 20).ToList());
        Refused("\"save\"", noCase);
        Wait(Saves.SaveAsync("save", 1, new { Tags = noCase })); // A summary is never loaded as its type.
    }

    public void GridsAreArraysOfArrays()
    {
        var tiles = new short[2, 3, 20];
        tiles[1, 2, 19] = 7;
        tiles[1, 0, 1] = 8;
        var back = RoundTrip((tiles, new[,] { { "a", "b" }, { "c", null } }, new int[0, 0], new int[2, 0]));
        Same(back.tiles.Cast<short>(), tiles.Cast<short>().ToArray());
        Equal(Stored("/item1/1/2/19"), "7");
        Equal((back.Item2[1, 0], back.Item3.Length, back.Item4.GetLength(0)), ("c", 0, 2));
    }

    public void KeysThatAreNotTextStayWhatTheyWere()
    {
        var back = RoundTrip((new Dictionary<object, object> { [7L] = 1L, ["7"] = 2.0 },
            new Dictionary<(int X, int Y), string> { [(1, 2)] = "door" },
            new Dictionary<Job, int> { [Job.Thief] = 3 }));
        Equal((back.Item1[7L], back.Item1["7"], back.Item2[(1, 2)], back.Item3[Job.Thief]), (1L, 2.0, "door", 3));
        Equal(Stored("/item1"), "{'$map':[[7,1],['7',2.0]]}");
        Equal(Stored("/item3"), "{'Thief':3}");
    }

    public void AKeyThatLooksLikeATagIsEscaped()
    {
        foreach (var (key, stored) in new[] { ("$map", "$$map"), ("$$color", "$$$color"), ("$other", "$other") })
        {
            Equal(RoundTrip(new Dictionary<string, int> { [key] = 1 })[key], 1);
            Equal(Stored(), $"{{'{stored}':1}}");
        }
        Equal(RoundTrip(new Dictionary<string, int> { ["$map"] = 1, ["$$map"] = 2 })["$$map"], 2);
    }

    public void UnityAndNumericsShareTheirTags()
    {
        Wait(Saves.SaveAsync("save", (new U.Vector2 { y = 1 }, new U.Vector3 { z = 2 }, new U.Vector4 { w = 3 },
            new U.Quaternion { x = 4, w = 5 })));
        Equal(Wait(Saves.LoadAsync<(Vector2, Vector3, Vector4, Quaternion)>("save")),
            (new Vector2(0, 1), new Vector3(0, 0, 2), new Vector4(0, 0, 0, 3), new Quaternion(4, 0, 0, 5)));
        Equal(Stored("/item4"), "{'$quaternion':[4.0,0.0,0.0,5.0]}");
    }

    public void AColourOfBytesIsAColour()
    {
        U.Color32[] all = Enumerable.Range(0, 256).Select(i => new U.Color32 { g = (byte)i, a = 255 }).ToArray();
        Same(RoundTrip(all), all);
        Equal(Stored("/51"), "{'$color':[0.0,0.2,0.0,1.0]}");
        Equal(RoundTrip(all[51]), all[51]);
    }

    public void AnObjectIsSavedAgainAsItCame()
    {
        const string All = "{'a':[null,true,-1,18446744073709551615,1.0,'t',{'$bytes':'AA=='}]," +
            "'v':{'$vector3':[0.7,2.0,3.0]}," +
            "'c':{'$color':[1.0,0.0,0.0,1.0]},'t':{'$transform2d':[1]},'m':{'$map':[[1,{}]]},'e':{'$$map':[]}}";
        Store(All);
        var slot = Saves.Slot<Dictionary<string, object>>("save");
        Equal(slot.Value["v"], new Vector3(0.7f, 2, 3));
        slot.Save();
        Equal(Stored(), All);
    }

    public void ASlotMayBeOfAnyType()
    {
        Equal((Saves.Slot<int>("a").Value, Saves.Slot<string>("b").Value), (0, ""));
        Equal(Saves.Slot<int[]>("c").Value.Length, 0);
        Saves.Slot<int>("a").Value = 4;
        Saves.Slot<int>("a").Save();
        Equal(Launch().Slot<int>("a").Value, 4);
        Equal(RoundTrip(new Vector2(1, 2)), new Vector2(1, 2));
    }

    public void PlainStructsComeBackAtAnyCount()
    {
        foreach (int count in new[] { 0, 1, 15, 16, 1000 })
        {
            Beast[] beasts = Enumerable.Range(0, count).Select(Beast.Number).ToArray();
            Same(RoundTrip(beasts), beasts);
            Same(RoundTrip(beasts.ToList()), beasts);
            Same(SaveValue.Parse(SaveValue.From(beasts).ToString()).Get<Beast[]>(), beasts);
        }
        Equal(Stored("/3"), "{'hp':3,'id':-9223372036854775805,'at':{'$vector3':[3.0,0.7,-3.0]}," +
            "'stats':{'awake':false,'mass':1.0},'job':'Thief'}");
        Tight[] tight = Enumerable.Range(0, 20).Select(i => new Tight { A = 1, B = i, C = -3 }).ToArray();
        Same(RoundTrip(tight), tight);
    }

    public void ManyStructsOrObjectsArePackedRecords()
    {
        System.IO.File.WriteAllText(Folder + "/bare.json",
            Json("{'stores': {'s': {'plugin': 'file', 'root': '.'}}, " +
                "'slots': {'*': {'store': 's', 'codec': 'cbor'}}}"));
        using var bare = Saves.OpenManifest(Folder + "/bare.json");
        Wait(bare.SaveAsync("structs", new Beast[16]));
        Wait(bare.SaveAsync("objects", Enumerable.Range(0, 16).Select(_ => new Thing()).ToList()));
        Has(System.IO.File.ReadAllText(Folder + "/structs.sav"), "keepsake/records");
        Has(System.IO.File.ReadAllText(Folder + "/objects.sav"), "keepsake/records");
    }

    public void ManyObjectsAreSavedAsEachWouldBe()
    {
        List<Thing> things = Enumerable.Range(0, 100).Select(i => new Thing
        {
            Id = i,
            Name = i % 2 == 0 ? null : $"thing {i}",
            Pet = Beast.Number(i),
            Charge = i % 3 == 0 ? null : i,
            Parts = i % 5 == 0 ? new() { new Thing { Id = -i } } : null,
        }).ToList();
        string each = "[" + string.Join(",", things.Select(SaveValue.From)) + "]";
        Equal(SaveValue.From(things).ToString(), each);
        Equal(SaveValue.From(RoundTrip(things)).ToString(), each);
        Equal(SaveValue.From(RoundTrip(things.ToDictionary(thing => thing.Id)).Values.ToList()).ToString(), each);
        Equal(SaveValue.From(RoundTrip(things.ToDictionary(thing => $"{thing.Id}"))["5"]).ToString(),
            SaveValue.From(things[5]).ToString());
        things[50] = null;
        Check(RoundTrip(things)[50] == null);
    }

    public void RegisteredFunctionsChooseASubclass()
    {
        SaveValue.Register<Item>(
            item => SaveValue.From(item).With("/kind", item is Sword ? "sword" : "potion"),
            value => value.Get<string>("/kind") == "sword" ? value.Get<Sword>() : (Item)value.Get<Potion>());
        List<Item> back = RoundTrip(new List<Item> { new Sword { Edge = 3 }, null, new Potion { Sips = 2 } });
        Equal((((Sword)back[0]).Edge, ((Potion)back[2]).Sips), (3, 2));
        RoundTrip(back);
        Equal(Stored(), "[{'edge':3,'kind':'sword'},null,{'sips':2,'kind':'potion'}]");
        Store("[{'kind': 'sword', 'edge': 'keen'}]");
        Fails(Status.Invalid, "/0/edge: the game needs a whole number", () => Wait(Saves.LoadAsync<Item[]>("save")));
    }

    private abstract class Pet { }

    private sealed class Cat : Pet { public int Lives = 9; }

    private sealed class Dog : Pet { }

    public void RegisteredFunctionsServeAWholeSaveOfASubclass()
    {
        SaveValue.Register<Pet>(
            pet => SaveValue.From(new { Lives = (pet as Cat)?.Lives ?? 0, Kind = pet is Cat ? "cat" : "dog" }),
            value => value.Get<string>("/kind") == "cat" ? value.Get<Cat>() : (Pet)new Dog());
        Equal(RoundTrip(new Cat { Lives = 3 }).Lives, 3);
        Equal(((Cat)Wait(Saves.LoadAsync<Pet>("save"))).Lives, 3);
        Fails(Status.Invalid, "needs a Dog, not a Cat", () => Wait(Saves.LoadAsync<Dog>("save")));
        Equal(Saves.Slot<Cat>("cat").Value.Lives, 9);
        Fails(Status.Invalid, "cannot make a new Pet", () => Saves.Slot<Pet>("pet"));
        Store("{'lives': 1}");
        Fails(Status.Invalid, "/kind: there is no such place", () => Wait(Saves.LoadAsync<Pet>("save")));
    }

    public void APlaceThatAMigrationLacksIsNotAMissingSave()
    {
        Store("{'gold': 1}");
        Launch("'schema': {'plugin': 'rules', 'version': 2, 'migrations': [{'to': 2, 'do': [{'call': 'f'}]}]}");
        Saves.ProvideFunction("f", save => save.Get<SaveValue>("/none"));
        Fails(Status.Invalid, "/none", () => Wait(Saves.LoadAsync<Progress>("save")));
    }

    public void RegisteredFunctionsCanBuildOnTheUsualForm()
    {
        SaveValue.Register<Secret>(
            secret => SaveValue.From(secret).With("/pin", ~secret.Pin),
            value => new Secret { Pin = ~value.Get<Secret>().Pin });
        Equal(RoundTrip(new[] { new Secret { Pin = 5 } })[0].Pin, 5);
        Equal(Stored(), "[{'pin':-6}]");
    }

    public void ASaveValueNeverChanges()
    {
        SaveValue first = SaveValue.From(new { Bag = new[] { 1 }, Name = "Ada" });
        SaveValue second = first.With("/bag/-", 2).With("/pet/age", 1.0).Without("/name").Without("/none");
        Equal(first.ToString(), Json("{'bag':[1],'name':'Ada'}"));
        Equal(second.ToString(), Json("{'bag':[1,2],'pet':{'age':1.0}}"));
        Same(second.Keys, "bag", "pet");
        Equal((second.Get("/gold", 9), second.Has("/pet")), (9, true));
        Fails(Status.Missing, "/gold: there is no such place", () => second.Get<int>("/gold"));
        Fails(Status.Invalid, "/name", () => first.With("/name/first", 1));
        Fails(Status.Damaged, "line 1", () => SaveValue.Parse("{"));
    }
}
