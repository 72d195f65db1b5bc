using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Numerics;
using Keepsake;

internal sealed class BadInputTests : Fixture
{
    private sealed class Node
    {
        public Node Left, Right;
        public List<Node> Children;
        public byte[] Data;
    }

    private sealed class Box<T> { public T Item; }

    private sealed class Rich : Progress { public int Gems; }

    private sealed class Hidden
    {
        private readonly int gold = 1;

        public bool IsRich => gold > 9;
    }

    private sealed class Twins
    {
        public int Gold;
        [Saved("gold")] public int Coins;
    }

    private sealed class Touchy
    {
        public int Mood
        {
            get => throw new InvalidOperationException("not now");
            set => throw new InvalidOperationException("never");
        }
    }

    private sealed class Bag : List<int> { }

    private unsafe struct Buffered { public fixed int Cells[4]; }

    private struct Cell { public int Hp; }

    private struct NarrowCell { public byte Hp; }

    private void Refused<T>(T item, string part, Status status = Status.Invalid)
    {
        using Slot<Box<T>> slot = Saves.Slot<Box<T>>("save");
        slot.Value.Item = item;
        Fails(status, "slot \"save\": /item", () => slot.SaveAsync());
        Fails(status, part, () => slot.Save());
        Check(!File.Exists(FileOf("save")));
    }

    /// <summary>A save that does not fit is refused, with its place, and is then protected.</summary>
    private void Unfit<T>(string item, string part)
    {
        Store($"{{'item': {item}}}");
        byte[] before = File.ReadAllBytes(FileOf("save"));
        using Slot<Box<T>> slot = Saves.Slot<Box<T>>("save");
        Equal((slot.State, slot.Problem.Status), (SlotState.Refused, Status.Invalid));
        Has(slot.Problem.Message, part);
        Throws<KeepsakeException>(() => slot.Save());
        Same(File.ReadAllBytes(FileOf("save")), before);
    }

    public void ACycleNamesItsPlace()
    {
        var node = new Node { Left = new Node() };
        node.Left.Right = node;
        Refused(node, "/item/left/right: this Node contains itself");

        var parent = new Node();
        parent.Children = Enumerable.Range(0, 20).Select(_ => new Node { Left = parent }).ToList();
        Refused(parent, "/item/children/0/left: this Node contains itself");

        var list = new List<object>();
        list.Add(new Dictionary<string, object> { ["a/b"] = list });
        Refused(list, "/item/0/a~1b: this List<Object> contains itself");
    }

    public void AFunctionNamesItsPlace()
    {
        Refused<Action>(null, "/item: Action cannot be saved: it is a function");
        Refused(new Dictionary<int, object> { [1] = 1, [5] = new Func<int>(() => 1) }, "/item/$map/1/1: Func<Int32>");
    }

    public void ALiveObjectNamesItsPlace()
    {
        Refused(new[] { new UnityEngine.GameObject() }, "/item/0: GameObject cannot be saved: it is a live object");
        Refused(Enumerable.Range(0, 20).ToDictionary(i => $"n{i}", i => new Box<object> { Item = i < 9 ? i : Saves }),
            "/item/n9/item: Saves cannot be saved");
        Refused<object>(new MemoryStream(), "MemoryStream cannot be saved");
        Refused(typeof(int), "Type cannot be saved");
        Refused(IntPtr.Zero, "IntPtr cannot be saved");
    }

    public void WhatWouldNotComeBackWholeIsRefused()
    {
        Refused<Progress>(new Rich(), "a Rich would load as a Progress");
        Refused(Enumerable.Range(0, 20).Select(i => i == 19 ? new Rich() : new Progress()).ToList(),
            "/item/19: a Rich");
        Refused<object>(new Progress(), "is declared as object");
        Refused<object>(new List<Progress>(), "is declared as object");
        Refused(new Hidden(), "its member gold is not public");
        Refused(new Twins(), "two of its members have the key \"gold\"");
        Refused(new Bag(), "its base class");
        Refused<IList<int>>(new List<int>(), "it is an interface");
        Refused(new Buffered(), "fixed buffer");
        Refused(new Dictionary<object, int> { [1] = 1, [1L] = 2 }, "two keys");
        Refused("\ud83d", "half of a surrogate pair");
    }

    public void AnAccessorThatThrowsNamesItsPlace()
    {
        Refused(new Touchy(), "/item/mood: InvalidOperationException: not now");
        Unfit<Touchy>("{'mood': 1}", "/item/mood: InvalidOperationException: never");
        Has(Saves.Slot<Box<Touchy>>("save").Problem.Detail.Get<string>("/exception"), "set_Mood");
    }

    public void DeepNestingIsRefused()
    {
        static Node Chain(int length) =>
            Enumerable.Range(0, length).Aggregate((Node)null, (rest, _) => new Node { Left = rest });
        Refused(Chain(100000), "nested more than 127 deep", Status.TooLarge);
        Check(RoundTrip(Chain(127)).Left != null);
        object maps = Enumerable.Range(0, 100)
            .Aggregate((object)1, (rest, i) => new Dictionary<int, object> { [i] = rest });
        Fails(Status.TooLarge, "nested more than 127 deep", () => SaveValue.From(maps));
    }

    public void AnObjectSharedManyTimesOverIsRefused()
    {
        var node = new Node { Data = new byte[1 << 20] };
        for (int i = 0; i < 60; i++)
            node = new Node { Left = node, Right = node };
        Fails(Status.TooLarge, "counts each time that it appears", () => SaveValue.From(node));

        SaveValue value = SaveValue.Empty;
        Fails(Status.TooLarge, "counts each time that it appears", () =>
        {
            for (int i = 0; i < 60; i++)
                value = value.With("/a", value).With("/b", value);
        });
    }

    public void AValueOfAnotherKindIsRefused()
    {
        Unfit<byte>("300", "/item: the game needs a whole number from 0 to 255, not 300");
        Unfit<int>("1.5", "not 1.5");
        Unfit<long>("18446744073709551615", "not 18446744073709551615");
        Unfit<uint>("-1", "not -1");
        Unfit<float>("1e300", "fits a float");
        Unfit<bool>("null", "true or false, not null");
        Unfit<string>("7", "text, not 7");
        Unfit<Guid>("'7'", "a Guid as text");
        Unfit<DayOfWeek>("'Caturday'", "a name of the enum DayOfWeek");
        Unfit<Progress>("{'bag': ['a', 2]}", "/item/bag/1: the game needs text");
        Unfit<Progress>("[1]", "an object, not an array of 1");
        Unfit<int[,]>("[[1, 2], [3]]", "/item/1: the game needs an array of 2");
        Unfit<Dictionary<int, int>>("{'7': 1}", "/item/7");
    }

    public void ADamagedTagIsRefused()
    {
        Unfit<Vector3>("{'$vector3': [1, 2]}", "/item/$vector3: the game needs an array of 3 numbers");
        Unfit<Vector3>("{'$vector3': [1, 2, 'z']}", "/item/$vector3/2");
        Unfit<Vector3>("{'$vector2': [1, 2]}", "a $vector3, not a $vector2");
        Unfit<Vector2>("[7]", "a $vector2, not an array");
        Unfit<Cell>("{'$vector2': [1, 2]}", "an object, not a $vector2");
        Unfit<object>("{'$vector2': {'a': 1, 'b': 2}}", "an array of 2 numbers");
        Unfit<object>("{'$map': 1}", "an array of pairs");
        Unfit<object>("{'$map': [[1]]}", "/item/$map/0: the game needs a key and a value");
        Unfit<object>("{'$map': [[null, 1]]}", "a key, not null");
        Unfit<Dictionary<int, int>>("{'$map': [[1, 1], [1.0, 2]]}", "has this key already");
    }

    public void APackedColumnThatDoesNotFitNamesItsPlace()
    {
        var cells = new Cell[40];
        cells[17].Hp = 300;
        Wait(Saves.SaveAsync("save", cells));
        Fails(Status.Invalid, "/17/hp: the game needs", () => Wait(Saves.LoadAsync<NarrowCell[]>("save")));
        Wait(Saves.SaveAsync("save", new Vector2[40]));
        Fails(Status.Invalid, "/0: the game needs a $vector3", () => Wait(Saves.LoadAsync<Vector3[]>("save")));
    }

    public void ASaveCannotNameAType()
    {
        Store("{'item': {'$type': 'System.IO.FileInfo, mscorlib'}}");
        Check(Saves.Slot<Box<object>>("save").Value.Item is Dictionary<string, object>);
    }

    public void AFormatThatLacksNaNSaysWhere()
    {
        Slot<Box<float>> settings = Saves.Slot<Box<float>>("settings");
        settings.Value.Item = float.NaN;
        Fails(Status.Invalid, "/item", () => settings.Save());
    }

    public void WrongCallsAreExplained()
    {
        Fails(Status.Misuse, "Save 1", () => Saves.Slot<Progress>("Save 1"));
        Fails(Status.Misuse, "NUL", () => Saves.Slot<Progress>("save\0x"));
        Fails(Status.Misuse, "give the game's title first", () => Saves.Open(Folder));
        Fails(Status.Misuse, "open already", () => Saves.Open("Game", Folder + "/"));
        Fails(Status.Config, "none.json", () => Saves.OpenManifest(Folder + "/none.json"));
        Fails(Status.Misuse, "no value", () => Saves.SaveAsync<Progress>("save", null));
        Slot<Progress> slot = Saves.Slot<Progress>("save");
        Fails(Status.Misuse, "as a Slot<Progress>", () => Saves.Slot<Node>("save"));
        Fails(Status.Invalid, "/icon", () => slot.Save(new { Icon = new UnityEngine.GameObject() }));
        Throws<ArgumentNullException>(() => slot.Value = null);
        Saves closed = Saves;
        Close();
        Throws<ObjectDisposedException>(() => slot.SaveAsync());
        Throws<ObjectDisposedException>(() => closed.ListAsync());
        slot.Dispose();
        closed.Dispose();
    }
}
