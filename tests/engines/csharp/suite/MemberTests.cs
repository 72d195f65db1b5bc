using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Numerics;
using System.Threading;
using Keepsake;

/// <summary>Classes as games write them: private state, setters with rules, and constructors.</summary>
internal sealed class MemberTests : Fixture
{
    private sealed class Pack
    {
        private readonly List<string> _items = new();
        private int m_Gold;
        [NotSaved] private int uses;
        private int weight;

        public event Action Changed;

        public string Owner = "Ada";

        public IReadOnlyList<string> Items => _items;
        public int Gold => m_Gold;
        public int Uses => uses;
        [NotSaved] public int Weight => weight;

        public void Add(string item)
        {
            _items.Add(item);
            (m_Gold, uses, weight) = (m_Gold + 5, uses + 1, weight + 1);
            Changed?.Invoke();
        }
    }

    private sealed class Quests
    {
        private readonly HashSet<string> done = new();

        public int Day;

        public bool Finish(string quest) => done.Add(quest);
    }

    private sealed class Clock
    {
        public int Day;

        internal int Hour { get; set; }
    }

    private sealed class Globals { public static int Gold; }

    private sealed class Marked
    {
        [Saved] public static int Gold;
        public int Day;
    }

    private sealed class Fighter
    {
        private int shield, hp, maxHp = 100;

        public float Speed;
        public int Xp;
        public string News;

        public int Shield { get => shield; set => shield = Math.Min(value, hp); }
        public int Hp { get => hp; set => hp = Math.Min(value, maxHp); }
        public int MaxHp { get => maxHp; set => (maxHp, Xp, News) = (value, 0, "Level up"); }
        public int WholeSpeed { get => (int)Speed; set => Speed = value; }
    }

    private sealed class Board
    {
        private int[] cells = new int[0];
        private int size, level;

        public List<string> Perks = new();

        public int[] Cells { get => cells; set => cells = value; }
        public int Size { get => size; set => (size, cells) = (value, new int[value]); }
        public int PerkCount { get => Perks.Count; set => Perks.AddRange(new string[value]); }

        public int Level
        {
            get => level;
            set
            {
                Perks.Add($"perk {value}");
                level = value;
            }
        }
    }

    /// <summary>No field shows its property, so only the setters can load it.</summary>
    private sealed class Masked
    {
        [NotSaved] private readonly int mask = Guid.NewGuid().GetHashCode() | 1;
        [NotSaved] private int left, most = 100;
        [NotSaved] private int[] grid = new int[0];
        [NotSaved] private readonly List<int> all = new();
        private int gold;

        public int Gold { get => gold ^ mask; set => gold = value ^ mask; }
        public int Hp { get => left; set => left = Math.Min(value, most); }
        public int[] Cells { get => grid; set => grid = value; }
        public int MaxHp { get => most; set => (most, grid) = (value, new int[1]); }
        public int[] Keys { get => all.ToArray(); set => all.AddRange(value); }
    }

    private class Ranked
    {
        private int _level;

        public int Rise() => ++_level;
    }

    private sealed class Placed : Ranked { public string Level { get; set; } }

    private sealed class Twice
    {
        private int _level;

        public string Level { get; set; }

        public int Rise() => ++_level;
    }

    private sealed class Purse
    {
        [Saved] private int _gold;
        [Saved("gems")] private int m_Jewels;

        public int Gold { get => _gold; set => _gold = value; }
        public int Jewels { get => m_Jewels; set => m_Jewels = value; }
    }

    private sealed record Farm(int Day, int Cows = 3)
    {
        public List<string> Crops { get; init; } = new() { "wheat" };
    }

    private sealed class Field
    {
        [NotSaved] public readonly bool[] Lit;

        public Field(int width) => (Width, Lit) = (width, new bool[width]);

        public int Width { get; }
    }

    private sealed class Spawned
    {
        public int Hp;

        public Spawned(Random dice) => Hp = dice.Next();
    }

    private sealed class Mover
    {
        public long Id;
        public string Name;
        public Vector3 At;
        public int[] Path;
    }

    public void AFieldBehindAGetterIsSaved()
    {
        var pack = new Pack();
        pack.Changed += () => { };
        pack.Add("lamp");
        Pack back = RoundTrip(pack);
        Equal(Stored(), "{'owner':'Ada','items':['lamp'],'gold':5}");
        back.Add("rope");
        Equal((back.Gold, back.Items.Count, back.Uses, back.Weight), (10, 2, 1, 1));
    }

    public void HiddenDataIsNeverLeftOutInSilence()
    {
        Fails(Status.Invalid, "/0: Quests cannot be saved: its member done is not public",
            () => Saves.SaveAsync("save", new[] { new Quests() }));
        Fails(Status.Invalid, "its member Hour is not public", () => Saves.Slot<Clock>("save"));
        Fails(Status.Invalid, "its member Gold is static", () => Saves.Slot<Globals>("save"));
        Fails(Status.Invalid, "its member Gold is static", () => Saves.Slot<Marked>("save"));
        Check(!File.Exists(FileOf("save")));
    }

    public void SettersDoNotChangeWhatWasSaved()
    {
        foreach (int count in new[] { 1, 20 })
        {
            var fighter = new Fighter { MaxHp = 200, Hp = 150, Shield = 120, Xp = 7, Speed = 1.5f, News = null };
            Fighter back = RoundTrip(Enumerable.Repeat(fighter, count).ToList())[0];
            Equal(back.News, null);
            Equal((back.MaxHp, back.Hp, back.Shield, back.Xp, back.Speed), (200, 150, 120, 7, 1.5f));
        }
    }

    public void SettersDoNotChangeLoadedCollections()
    {
        foreach (int count in new[] { 1, 20 })
        {
            var board = new Board { Size = 3, Level = 3 };
            board.Cells[1] = 42;
            Board back = RoundTrip(Enumerable.Repeat(board, count).ToList())[0];
            Same(back.Cells, 0, 42, 0);
            Same(back.Perks, "perk 3");
            Equal((back.Size, back.Level), (3, 3));
        }
    }

    public void SettersLoadWhatNoFieldShows()
    {
        var masked = new Masked { Gold = 7, MaxHp = 200, Hp = 150, Cells = new[] { 4, 2 }, Keys = new[] { 9 } };
        Masked back = RoundTrip(masked);
        Equal((back.Gold, back.Hp, back.MaxHp), (7, 150, 200));
        Same(back.Cells.Concat(back.Keys), 4, 2, 9);
        Store("{'hp': 999, 'maxHp': 200}");
        Equal(Saves.Slot<Masked>("save").Value.Hp, 200);
    }

    public void ALikeNameDoesNotStandForAField()
    {
        Fails(Status.Invalid, "its member _level is not public", () => SaveValue.From(new Placed()));
        Fails(Status.Invalid, "its member _level is not public", () => SaveValue.From(new Twice()));
    }

    public void AFieldAndItsPropertyAreSavedOnce()
    {
        Purse back = RoundTrip(new Purse { Gold = 5, Jewels = 2 });
        Equal((Stored(), back.Gold, back.Jewels), ("{'gold':5,'gems':2}", 5, 2));
    }

    public void AConstructorGivesNewMembersTheirDefaults()
    {
        Equal(Saves.Slot<Farm>("none").Value.Cows, 3);
        foreach (int count in new[] { 1, 20 })
        {
            Wait(Saves.SaveAsync("save", Enumerable.Repeat(new { Day = 4, Width = 2 }, count).ToList()));
            Farm farm = Wait(Saves.LoadAsync<Farm[]>("save"))[0];
            Equal((farm.Day, farm.Cows, farm.Crops[0]), (4, 3, "wheat"));
            Equal(Wait(Saves.LoadAsync<Field[]>("save"))[0].Lit.Length, 2);
        }
        Fails(Status.Invalid, "a load needs a constructor", () => Saves.SaveAsync("save", new Spawned(new Random())));
    }

    public void ObjectsMayMoveWhileTheyAreConverted()
    {
        bool isDone = false;
        var collector = new Thread(() =>
        {
            for (; !Volatile.Read(ref isDone); Thread.Sleep(1))
                GC.Collect(1, GCCollectionMode.Forced, blocking: true, compacting: true);
        });
        collector.Start();
        try
        {
            for (int round = 0; round < 20; round++)
            {
                // Young objects with garbage between them are the ones that a collection moves.
                List<Mover> movers = Enumerable.Range(0, 1000).Select(i => new Mover
                {
                    Id = ~i,
                    Name = $"{i}",
                    At = new Vector3(i),
                    Path = Enumerable.Repeat(i, 20).ToArray(),
                }).Where(mover => mover.Id % 2 == 0).ToList();
                var back = SaveValue.From((movers, movers.ToDictionary(mover => mover.Id)))
                    .Get<(List<Mover>, Dictionary<long, Mover>)>();
                Equal(back.Item1.Concat(back.Item2.Values).Count(mover =>
                    mover.Name == $"{~mover.Id}" && mover.At.Z == ~mover.Id && mover.Path[19] == ~mover.Id), 1000);
            }
        }
        finally
        {
            Volatile.Write(ref isDone, true);
            collector.Join();
        }
    }
}

#if UNITY_PACKAGE
// A positional record needs this, which .NET Standard lacks. Unity games declare it too.
namespace System.Runtime.CompilerServices
{
    internal static class IsExternalInit { }
}
#endif
