using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Text;
using System.Threading;
using System.Threading.Tasks;
using Keepsake;

/// <summary>Saves of other releases of a game: new members, unknown members, migrations and manifests.</summary>
internal sealed class ReleaseTests : Fixture
{
    private const string Doubling = "'schema': {'plugin': 'rules', 'version': 2, 'migrations': " +
        "[{'to': 2, 'do': [{'move': '/coins', 'to': '/gold'}, {'call': 'double'}]}]}";

    private sealed class Item { public int Wear; }

    private sealed class Stats { public int Hp, Mana; }

    private struct Limits { public int Least, Most; }

    private sealed class Hero
    {
        public int Gold = 5;
        public Stats Stats = new() { Hp = 100, Mana = 50 };
        public Limits Limits = new() { Most = 9 };
        public List<Item> Bag = new();
    }

    private enum OldKind : byte { Rat, Bat }

    private enum NewKind { Wolf, Bat, Rat }

    private struct OldBeast
    {
        public int Id;
        public byte Hp;
        public OldKind Kind;
    }

    private struct NewBeast
    {
        public NewKind Kind;
        public long Hp;
        public int Id;
        public float Fear;
    }

    private struct Bare { public int Id; }

    private sealed class Herd { public List<Bare> Beasts; }

    private sealed record Purse
    {
        public int Gold { get; set; }
    }

    public void NewMembersHaveTheirDefaultsInAnOldSave()
    {
        Store("{'stats': {'hp': 1}, 'limits': {'least': 2}}");
        Hero hero = Saves.Slot<Hero>("save").Value;
        Equal((hero.Gold, hero.Stats.Hp, hero.Stats.Mana, hero.Limits.Least, hero.Limits.Most), (5, 1, 50, 2, 9));
    }

    public void UnknownMembersFollowTheirObject()
    {
        Store("{'fishing': {'rods': 2}, 'stats': {'luck': 7}, 'bag': [{'wear': 1, 'rune': 'a'}, {'wear': 2}]}");
        Slot<Hero> slot = Saves.Slot<Hero>("save");
        slot.Value.Bag.Reverse();
        slot.Value.Bag[1].Wear++;
        slot.Value.Bag.AddRange(Enumerable.Range(0, 20).Select(_ => new Item()));
        Collect();
        slot.Save();
        Wait(Saves.SaveAsync("other", slot.Value));
        foreach (string name in new[] { "save", "other" })
        {
            Equal(Stored("/fishing", name) + Stored("/stats/luck", name), "{'rods':2}7");
            Equal(Stored("/bag/0", name) + Stored("/bag/1", name), "{'wear':2}{'wear':2,'rune':'a'}");
        }
    }

    public void ANewObjectDoesNotInheritFromTheOneItReplaces()
    {
        Store("{'stats': {'curse': 7}}");
        Slot<Hero> slot = Saves.Slot<Hero>("save");
        slot.Value.Stats = new Stats();
        slot.Save();
        Equal(Stored("/stats"), "{'hp':0,'mana':0}");
    }

    public void TheTopKeepsItsUnknownMembersUntilAReset()
    {
        Store("{'gold': 1, 'fishing': 2}");
        Slot<Progress> slot = Saves.Slot<Progress>("save");
        slot.Value = new Progress { Gold = 3 };
        slot.Save();
        Equal(Stored("/fishing"), "2");
        slot.Reset();
        slot.Save();
        Equal(Stored(), "{'gold':0,'bag':[]}");
    }

    public void ACopiedRecordKeepsItsUnknownMembers()
    {
        Store("{'mine': {'gold': 1, 'gems': 2}}");
        var slot = Saves.Slot<Dictionary<string, Purse>>("save");
        slot.Value["mine"] = slot.Value["mine"] with { Gold = 3 };
        slot.Save();
        Equal(Stored(), "{'mine':{'gold':3,'gems':2}}");
    }

    public void StructsKeepTheirUnknownMembersById()
    {
        Wait(Saves.SaveAsync("save", new { Beasts = OldBeasts() }));
        Slot<Herd> slot = Saves.Slot<Herd>("save");
        slot.Value.Beasts.RemoveAt(0);
        Wait(Saves.SaveAsync("other", slot.Value));
        slot.Save();
        Equal(Stored("/beasts/0"), "{'id':1,'hp':101,'kind':'Bat'}");
        Equal(Stored("/beasts/0", "other"), "{'id':1,'hp':101,'kind':'Bat'}");
    }

    private static OldBeast[] OldBeasts() => Enumerable.Range(0, 40)
        .Select(i => new OldBeast { Id = i, Hp = (byte)(100 + i), Kind = (OldKind)(i % 2) }).ToArray();

    public void PackedStructsSurviveNewFieldsAndRenumbering()
    {
        Wait(Saves.SaveAsync("save", OldBeasts()));
        Equal(Wait(Saves.LoadAsync<NewBeast[]>("save"))[38], new NewBeast { Id = 38, Hp = 138, Kind = NewKind.Rat });
    }

    public void PackedObjectsGainDefaultsAndKeepUnknownMembers()
    {
        Wait(Saves.SaveAsync("save", Enumerable.Range(0, 20).Select(i => new Purse { Gold = i }).ToList()));
        Hero hero = Wait(Saves.LoadAsync<List<Hero>>("save"))[19];
        Equal((hero.Gold, hero.Stats.Hp, hero.Limits.Most), (19, 100, 9));
        Slot<List<Item>> slot = Saves.Slot<List<Item>>("save");
        slot.Value.Reverse();
        slot.Save();
        Equal(Stored("/0"), "{'wear':0,'gold':19}");
    }

    public void AnEmptyTableOfLuasIsEitherContainer()
    {
        Store("{'stats': [], 'bag': {}}");
        Equal(Saves.Slot<Hero>("save").State, SlotState.Loaded);
    }

    public void AScriptsNoteOfRemovalsIsHiddenAndKept()
    {
        Store("{'rope': 1, '$removed': {'potion': null}}");
        Equal(((Dictionary<string, object>)Wait(Saves.LoadAsync<object>("save"))).Count, 1);
        var slot = Saves.Slot<Dictionary<string, int>>("save");
        Same(slot.Value.Keys, "rope");
        slot.Value.Clear();
        slot.Save();
        slot.Load();
        slot.Value["lamp"] = 2;
        slot.Save();
        Equal(Stored(), "{'lamp':2,'$removed':{'potion':null}}");
        slot.Reset();
        Equal(Stored(), "{}");
    }

    public void AFunctionNeitherSeesNorLosesThatNote()
    {
        Store("{'coins': 4, '$removed': {'potion': null}}");
        Launch("'schema': {'plugin': 'rules', 'version': 2, 'migrations': [{'to': 2, 'do': [{'call': 'look'}]}]}")
            .ProvideFunction("look", save => SaveValue.Empty.With("/saw", save.ToString().Contains("removed")));
        Equal(Stored("/saw"), "false");
        Equal(Stored("/$removed"), "{'potion':null}");
    }

    public async Task EachAccountHasItsOwnSlotAndBackups()
    {
        byte[] manifest = Encoding.UTF8.GetBytes(Json(
            "{'stores': {'s': {'plugin': 'file', 'root': '${name:account}'}}, " +
            "'slots': {'save': {'store': 's', 'codec': 'json', 'history': 3}}}"));
        using var saves = Saves.OpenManifest("accounts.json", Folder, _ => manifest);
        saves.Failed += _ => { };
        Slot<Progress> PlayAs(string account, params int[] golds)
        {
            saves.Provide("account", account);
            Slot<Progress> slot = saves.Slot<Progress>("save");
            foreach (int gold in golds)
            {
                slot.Value.Gold = gold;
                slot.Save();
            }
            return slot;
        }
        Slot<Progress> ada = PlayAs("ada", 1, 2), bob = PlayAs("bob", 300, 400, 500);
        Equal(ada.Value.Gold, 2);
        Equal((await ada.HistoryAsync()).Count, ada.History().Count);
        await ada.RestoreAsync();
        Equal((ada.Value.Gold, (await saves.LoadAsync<Progress>("save")).Gold), (1, 500));
        ada.Save();
        Check(PlayAs("bob") == bob && PlayAs("ada") == ada);
        bob.Dispose();
        Check(saves.Slot<Progress>("save") == ada);
    }

    public async Task ASummaryDoesNotOutlastItsValue()
    {
        Slot<Progress> slot = Saves.Slot<Progress>("save");
        slot.Save(new { Title = "Cave" });
        slot.Value.Gold++;
        slot.Save(new { Title = "Keep" });
        await slot.RestoreAsync();
        slot.Save();
        Equal(slot.Summary.Get("/title", ""), "Cave");
        slot.Reset();
        Equal(slot.Summary.Get("/title", ""), "");
    }

    public void ADictionaryCannotUseKeepsakesOwnNames()
    {
        foreach (string key in new[] { "$removed", "$version" })
        {
            var counts = new Dictionary<string, int> { [key] = 1 };
            Fails(Status.Invalid, $"/{key}: this name is Keepsake's own", () => Saves.SaveAsync("save", counts));
            Equal(RoundTrip(new[] { counts })[0][key], 1);
        }
    }

    public void AFunctionRunsWhereTheLoadDoes()
    {
        Store("{'coins': 4}", "a");
        Store("{'coins': 5}", "b");
        var threads = new List<Thread>();
        Launch(Doubling).ProvideFunction("double", save =>
        {
            threads.Add(Thread.CurrentThread);
            Collect();
            return save.With("/gold", 2 * save.Get<int>("/gold"));
        });
        Collect();
        Equal(Saves.Slot<Progress>("a").Value.Gold, 8);
        Equal(Wait(Saves.SlotAsync<Progress>("b")).Value.Gold, 10);
        Check(threads[0] == Thread.CurrentThread && threads.Last().Name == "Keepsake");
        Saves.Slot<Progress>("b").Save();
        Equal(Stored(slot: "b"), "{'gold':10,'bag':[]}");
        Equal(Launch().Slot<Progress>("b").Problem.Status, Status.TooNew);
    }

    public void AFlushOrADisposalDoesNotWaitForEverForAFunction()
    {
        Store("{'coins': 4}");
        foreach (Action wait in new Action[] { () => Saves.Flush(), () => Saves.Slot<int>("other").Save(), Close })
        {
            Launch(Doubling).ProvideFunction("double", save => save.With("/gold", 8));
            var loading = Saves.SlotAsync<Progress>("save");
            wait();
            Equal(Wait(loading).Value.Gold, 8);
        }
    }

    public void AFunctionThatFailsLosesNothing()
    {
        Store("{'coins': 4}");
        byte[] before = File.ReadAllBytes(FileOf("save"));
        foreach (var (function, part) in new (Func<SaveValue, SaveValue>, string)[]
        {
            (_ => throw new InvalidOperationException("oops \ud83d"), "InvalidOperationException: oops"),
            (_ => null, "returned null"),
            (_ => Saves.Slot<SaveValue>("other").Value, "cannot be used during a load"),
        })
        {
            Launch(Doubling).ProvideFunction("double", function);
            Slot<Progress> slot = Wait(Saves.SlotAsync<Progress>("save"));
            Equal(slot.State, SlotState.Refused);
            Has(slot.Problem.Message, part);
            Fails(Status.Protected, "save", () => Wait(slot.SaveAsync()));
            Same(File.ReadAllBytes(FileOf("save")), before);
        }
    }

    public void AFunctionsStackTraceIsAWarning()
    {
        [MethodImpl(MethodImplOptions.NoInlining)]
        static SaveValue Broken(SaveValue save) => throw new InvalidOperationException();
        Store("{}");
        Launch(Doubling).ProvideFunction("double", Broken);
        Saves.Slot<Progress>("save");
        Saves.Flush();
        Has(string.Concat(Warnings), nameof(Broken));
    }

    public void TheManifestsDefaultComesBeforeTheClasss()
    {
        Slot<Hero> slot = Launch("'default': {'stats': {'hp': 3}}").Slot<Hero>("save");
        Equal((slot.State, slot.Value.Gold, slot.Value.Stats.Hp), (SlotState.Missing, 5, 3));
        slot.Value.Stats.Hp = 0;
        slot.Reset();
        Equal(slot.Value.Stats.Hp, 3);
        Launch("'default': {'gold': 'lots'}");
        Fails(Status.Invalid, "/gold", () => Saves.Slot<Hero>("other"));
        Fails(Status.Invalid, "/gold", () => Wait(Saves.SlotAsync<Hero>("other")));
    }

    public void AManifestCanComeFromTheGamesAssets()
    {
        var assets = new Dictionary<string, string>
        {
            ["data/keepsake.json"] = "{'stores': {'s': {'plugin': 'file', 'root': '${name:account}'}}, " +
                "'slots': {'save': {'store': 's', 'codec': 'json', " +
                "'schema': {'plugin': 'rules', 'shape': 'shape.json'}}}}",
            ["data/shape.json"] = "{'properties': {'gold': {'minimum': 0}}}",
        };
        byte[] Read(string path) =>
            assets.TryGetValue(path, out string text) ? Encoding.UTF8.GetBytes(Json(text)) : null;
        Fails(Status.Config, "no such file", () => Saves.OpenManifest("none.json", Folder, Read));
        using var saves = Saves.OpenManifest("data/keepsake.json", Folder, Read);
        saves.Failed += _ => { };
        saves.Provide("account", "ada");
        Slot<Progress> slot = saves.Slot<Progress>("save");
        slot.Save();
        Check(File.Exists(Folder + "/ada/save.json"));
        slot.Value.Gold = -1;
        Fails(Status.Invalid, "/gold", () => slot.Save());
    }

    public void TwoGamesInOneFolderAreKeptApart()
    {
        Store("{'gold': 1}");
        using var other = Saves.Open("Another", Folder);
        Equal(other.Slot<Progress>("save").State, SlotState.Missing);
    }
}
