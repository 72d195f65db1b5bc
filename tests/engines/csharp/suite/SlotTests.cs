using System.IO;
using System.Linq;
using System.Threading.Tasks;
using Keepsake;

/// <summary>States, history, the menu and the cloud.</summary>
internal sealed class SlotTests : Fixture
{
    private Slot<Progress> Played(params int[] golds)
    {
        Slot<Progress> slot = Saves.Slot<Progress>("save");
        foreach (int gold in golds)
        {
            slot.Value.Gold = gold;
            slot.Save(new { Title = $"{gold} gold" });
        }
        return slot;
    }

    public async Task AFirstSaveComesBack()
    {
        Slot<Progress> slot = Saves.Slot<Progress>("save");
        Equal((slot.State, slot.Problem), (SlotState.Missing, null));
        slot.Value.Gold += 10;
        await slot.SaveAsync();
        Equal(slot.State, SlotState.Loaded);
        Equal((await Launch().SlotAsync<Progress>("save")).Value.Gold, 10);
    }

    public void ANameHasOneSlotUntilItIsDisposedOf()
    {
        Task<Slot<Progress>> loading = Saves.SlotAsync<Progress>("save");
        Slot<Progress> slot = Saves.Slot<Progress>("save");
        Check(Wait(loading) == slot && slot.Value != null);
        slot.Value.Gold = 1;
        slot.SaveAsync();
        slot.Dispose();
        Equal(Saves.Slot<SaveValue>("save").Value.Get<int>("/gold"), 1);
    }

    public void ADamagedSaveIsRecovered()
    {
        Played(1, 2);
        File.WriteAllBytes(FileOf("save"), File.ReadAllBytes(FileOf("save")).SkipLast(3).ToArray());
        Slot<Progress> slot = Launch().Slot<Progress>("save");
        Equal((slot.State, slot.Problem.Status, slot.Value.Gold), (SlotState.Recovered, Status.Damaged, 2));
    }

    public void ARefusedSaveIsProtectedUntilItIsRestored()
    {
        Played(1);
        Store("{'gold': 'lots'}");
        Slot<Progress> slot = Launch().Slot<Progress>("save");
        Equal((slot.State, slot.Value.Gold), (SlotState.Refused, 0));
        Fails(Status.Protected, "/gold", () => slot.Save());
        slot.Restore();
        Equal((slot.State, slot.Value.Gold), (SlotState.Loaded, 1));
        Saves.Flush();
        Has(string.Concat(Warnings), "/gold");
    }

    public void ALoadThatFailsLeavesTheGameItsValue()
    {
        Slot<Progress> slot = Played(7);
        Store("{'gold': 'lots'}");
        Fails(Status.Invalid, "/gold", slot.Load);
        Fails(Status.Invalid, "/gold", () => Wait(slot.LoadAsync()));
        Equal((slot.State, slot.Value.Gold), (SlotState.Refused, 7));
    }

    public void ABackgroundLoadProtectsWhatDoesNotFitUntilItDoes()
    {
        Store("{'gold': 1}");
        Fussy.Refuses = true;
        Slot<Fussy> slot = Wait(Saves.SlotAsync<Fussy>("save"));
        Has(slot.Problem.Message, "slot \"save\": /gold");
        Fails(Status.Protected, "/gold", () => slot.Save());
        Fussy.Refuses = false;
        Wait(slot.LoadAsync());
        Equal(slot.State, SlotState.Loaded);
        slot.Save();
    }

    private sealed class Fussy
    {
        public static bool Refuses;

        public int Gold
        {
            get => 0;
            set => Check(!Refuses);
        }
    }

    public void ASlotWithNoRulesHasADefaultToo()
    {
        Slot<Progress> settings = Wait(Saves.SlotAsync<Progress>("settings"));
        settings.Value.Gold = 1;
        settings.Save();
        settings.Reset();
        Equal(settings.Value.Gold, 0);
    }

    public async Task HistoryHasBackupsAndPins()
    {
        Slot<Progress> slot = Played(1);
        await slot.PinAsync("Before the boss");
        Played(2, 3, 4, 5, 6, 7);
        Same(slot.History().Take(3).Select(entry => entry.Title), "6 gold", "5 gold", "4 gold");
        HistoryEntry pin = slot.History().Single(entry => entry.Label == "Before the boss");
        Check(pin.IsPinned && pin.Title == "1 gold" && pin.Time != null);
        slot.Restore(pin);
        Equal(slot.Value.Gold, 1);
        slot.Unpin(pin);
        Check(slot.History().All(entry => entry.Label == null));
    }

    public void ARemovedSaveCanBeRestored()
    {
        Slot<Progress> slot = Played(4);
        slot.Remove();
        Equal((slot.State, slot.Value.Gold), (SlotState.Missing, 0));
        slot.Restore();
        Equal(slot.Value.Gold, 4);
    }

    public void ASaveMovesToAFreeSlot()
    {
        Slot<Progress> from = Played(4), to = Saves.Slot<Progress>("save-2");
        from.MoveTo(to);
        Equal((from.State, from.Value.Gold, to.Value.Gold), (SlotState.Missing, 0, 4));
    }

    public void ErasingClearsOnlyTheSlotsThatItCovers()
    {
        Slot<Progress> slot = Played(1, 2), other = Saves.Slot<Progress>("other");
        other.Value.Gold = 9;
        slot.SaveAsync();
        Saves.Erase("save");
        Equal((slot.State, slot.Value.Gold, slot.History().Count, other.Value.Gold), (SlotState.Missing, 0, 0, 9));
        Saves.Erase("save,oth*");
        Equal(other.Value.Gold, 0);
    }

    public async Task AutosavesRotateAndContinueFindsTheNewest()
    {
        Check(await Saves.LatestAsync() == null && (await Saves.ListAsync()).Count == 0);
        byte[] png = { 0x89, 0x50, 0, 0xff };
        for (int day = 1; day <= 4; day++)
        {
            var summary = new { Title = $"Day {day}", Thumbnail = png, Day = day };
            await Saves.SaveAsync("auto-*", new Progress { Gold = day }, summary);
        }
        Same((await Saves.ListAsync()).Select(save => $"{save.Slot} {save.Title}"),
            "auto-1 Day 4", "auto-3 Day 3", "auto-2 Day 2");
        SaveInfo latest = await Launch().LatestAsync();
        Same(latest.GetThumbnail(), png);
        Equal((latest.Summary.Get<int>("/day"), (await Saves.LoadAsync<Progress>(latest.Slot)).Gold), (4, 4));
        Check((System.DateTimeOffset.Now - latest.Time.Value).Duration().TotalHours < 1);
        Equal(await Saves.SaveAsync("save-*", new Progress()), "save-1");
        Fails(Status.Missing, "save-9", () => Wait(Saves.LoadAsync<Progress>("save-9")));
    }

    public async Task ANewGamePinsTheLastAutosaveOfTheOldOne()
    {
        for (int day = 1; day <= 10; day++)
        {
            if (day == 4)
                Saves.BeginNewGame();
            await Saves.SaveAsync("auto-*", new Progress(), new { Title = $"Day {day}" });
        }
        var entries = Enumerable.Range(1, 3).SelectMany(number => Saves.Slot<Progress>($"auto-{number}").History());
        Same(entries.Where(entry => entry.Cause == "held").Select(entry => entry.Title), "Day 3");
    }

    private string[] Pins(string slot) => Saves.Slot<SaveValue>(slot).History().Where(entry => entry.IsPinned)
        .Select(entry => entry.Cause).ToArray();

    public void ASaveThatDoesNotFitIsNotPlayedOnFrom()
    {
        foreach (string unfit in new[] { "auto-1", "save-1" })
        {
            Store("{'gold': 1}", "auto-1");
            Store("{'gold': 'lots'}", unfit);
            Fails(Status.Invalid, "/gold", () => Wait(Launch().LoadAsync<Progress>(unfit)));
            Wait(Saves.SaveAsync("auto-*", new Progress()));
            Same(Pins("auto-1"), "held");
            Saves.Erase("*");
        }
    }

    public void ASaveThatDoesNotFitIsPinnedWhenItIsSavedOver()
    {
        Store("{'gold': 'lots'}", "open");
        Store("{'gold': 'lots'}", "tried");
        using (Slot<Progress> slot = Saves.Slot<Progress>("open"))
        {
            Fails(Status.Invalid, "/gold", () => Wait(Saves.LoadAsync<Progress>("tried")));
            foreach (string name in new[] { "open", "tried", "open", "tried" })
                Wait(Saves.SaveAsync(name, slot.Value));
        }
        Same(Pins("open").Concat(Pins("tried")), "invalid", "held");
    }

    public async Task ContinuePassesOverWhatDoesNotFit()
    {
        Check(await Saves.ContinueAsync<Progress>("auto-*") == null);
        Store("{'gold': 'first'}", "auto-*");
        Fails(Status.Invalid, "first", () => Wait(Saves.ContinueAsync<Progress>("auto-*")));
        Store("{'gold': 7}", "auto-*");
        Equal((await Saves.ContinueAsync<Progress>("auto-*")).Gold, 7);
        Store("{'gold': 'lots'}", "auto-*");
        Store("{'gold': 'more'}", "save-*");
        Equal((await Launch().ContinueAsync<Progress>("auto-*,save-*")).Gold, 7);
        await Saves.SaveAsync("auto-*", new Progress());
        Same(Pins("auto-3"), "held");
        Close();
        Check(Warnings.Any(warning => warning.Contains("\"lots\"; it was passed over")));
    }

    public async Task AMenuShowsWhatIsBroken()
    {
        await Saves.SaveAsync("save-1", new Progress(), new { Title = 5, Thumbnail = true });
        File.WriteAllText(FileOf("save-2"), "not a save");
        var rows = (await Saves.ListAsync("save-*", load: true)).ToDictionary(row => row.Slot);
        Check(rows["save-1"].Title == null && rows["save-1"].GetThumbnail() == null && rows["save-1"].Problem == null);
        Equal((rows["save-2"].State, rows["save-2"].Problem.Status), (SlotState.Refused, Status.Foreign));
    }

    public void AValueIsNotTakenForASummary()
    {
        Slot<Progress> slot = Saves.Slot<Progress>("save");
        Fails(Status.Misuse, "assign it to Value", () => slot.SaveAsync(new Progress { Gold = 9 }));
        Fails(Status.Misuse, "assign it to Value", () => Saves.Slot<int>("score").Save(9));
        Check(!File.Exists(FileOf("save")));
        Saves.Slot<object>("any").Save(new { Title = "Cave" });
    }

    public async Task ALabelOutlastsASaveWithNoSummary()
    {
        Slot<Progress> slot = Played(1);
        await slot.LabelAsync("/title", "Mine");
        Equal((await Saves.LatestAsync()).Title, "Mine");
        await slot.SaveAsync();
        Equal(slot.Summary.Get<string>("/title"), "Mine");
    }

    public async Task AnotherWritersSaveIsAConflictUntilItIsAnswered()
    {
        Slot<Progress> slot = Played(1);
        Store("{'gold': 50}");
        await slot.PinAsync();
        await slot.LabelAsync("/title", "Theirs");
        Fails(Status.Missing, "", () => slot.Restore(Gone(slot)));
        slot.Value.Gold = 2;
        Fails(Status.Conflict, "changed", () => Wait(slot.SaveAsync()));
        Fails(Status.Conflict, "changed", () => Saves.Flush());
        await slot.KeepMineAsync();
        Equal(Stored("/gold"), "2");
        Saves.Flush();
    }

    private static HistoryEntry Gone(Slot slot)
    {
        HistoryEntry pin = slot.History().First(entry => entry.Cause == "pin");
        slot.Unpin(pin);
        return pin;
    }

    public async Task ARollbackCanBeTakenBack()
    {
        Played(1);
        byte[] stale = File.ReadAllBytes(FileOf("save"));
        Played(3000);
        File.WriteAllBytes(FileOf("save"), stale);
        Slot<Progress> slot = Launch().Slot<Progress>("save");
        Equal((slot.Value.Gold, slot.Rollback.Title, slot.Rollback.Lineage), (1, "3000 gold", Lineage.Ahead));
        await slot.ResolveAsync(slot.Rollback, Choice.Take);
        Equal((slot.Value.Gold, slot.Rollback), (3000, null));
    }

    /// <summary>From 10 gold, the laptop goes to 13 and finds a rope, and this machine goes to 15.</summary>
    private Conflict Diverge(string slotKeys)
    {
        string laptop = Directory.CreateDirectory(Folder + "/laptop/game").Parent.FullName;
        Launch(slotKeys);
        Played(10);
        File.Copy(FileOf("save"), laptop + "/game/save.sav");
        File.Copy(Folder + "/keepsake.json", laptop + "/keepsake.json");
        using (var there = Saves.OpenManifest(laptop + "/keepsake.json"))
        {
            there.Slot<Progress>("save").Value = new Progress { Gold = 13, Bag = { "rope" } };
            there.Slot<Progress>("save").Save();
        }
        Played(15);
        File.Copy(laptop + "/game/save.sav", Folder + "/game/save (1).sav");
        return Wait(Saves.ConflictsAsync()).Single();
    }

    public async Task AConflictCopyIsMergedByTheGamesFunction()
    {
        Conflict conflict = Diverge("'history': 3, 'schema': {'plugin': 'rules', 'merge': {'/gold': {'call': 'add'}}}");
        Equal((conflict.File, conflict.Lineage), ("save (1).sav", Lineage.Diverged));
        Saves.ProvideFunction("add", place =>
            SaveValue.From(place.Get<int>("/mine") + place.Get<int>("/theirs") - place.Get<int>("/ancestor")));
        Slot<Progress> slot = Played();
        Fails(Status.Misuse, "save's", () => Saves.Slot<Progress>("other").ResolveAsync(conflict, Choice.Keep));
        await slot.ResolveAsync(conflict, Choice.Merge);
        Equal((slot.Value.Gold, slot.Value.Bag.Single(), (await Saves.ConflictsAsync()).Count), (18, "rope", 0));
    }

    public void AMergeThatIsUnsettledChangesNothing()
    {
        Conflict conflict = Diverge("'history': 3");
        Slot<Progress> slot = Played();
        slot.Value.Gold = 16;
        KeepsakeException failure = Fails(Status.Conflict, "", () => Wait(slot.ResolveAsync(conflict, Choice.Merge)));
        Equal((failure.Detail.Get<string>("/unsettled/0/at"), slot.Value.Gold), ("/gold", 16));
        slot.ResolveAsync(conflict, Choice.Take);
        Saves.Flush();
        Equal(slot.Value.Gold, 13);
    }

    public void ASaveDuringAResolveCannotUndoIt()
    {
        Conflict conflict = Diverge("'history': 3");
        Slot<Progress> slot = Played();
        Stall stall = StallWriter();
        Task resolving = slot.ResolveAsync(conflict, Choice.Take);
        Fails(Status.Busy, "loading", () => slot.SaveAsync());
        stall.End();
        Wait(resolving);
        Equal((slot.Value.Gold, Stored("/gold")), (13, "13"));
    }
}
