using System;
using System.Collections.Concurrent;
using System.IO;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Threading;
using System.Threading.Tasks;
using Keepsake;

internal sealed class BackgroundTests : Fixture
{
    /// <summary>As an engine has it: what is posted runs only when the game's thread gets to it.</summary>
    private sealed class GameLoop : SynchronizationContext
    {
        private readonly BlockingCollection<Action> posted = new();

        public GameLoop() => SetSynchronizationContext(this);

        public override void Post(SendOrPostCallback callback, object state) => posted.Add(() => callback(state));

        public void RunUntil(Func<bool> isDone)
        {
            while (!isDone())
                posted.Take()();
        }
    }

    private void BreakStorage() => File.WriteAllText(Folder + "/game", "a file, where the folder belongs");

    public void AwaitComesBackToTheGamesThread()
    {
        var loop = new GameLoop();
        Thread game = Thread.CurrentThread;
        async Task Play()
        {
            Slot<Progress> slot = await Saves.SlotAsync<Progress>("save");
            await slot.SaveAsync();
            Check(Thread.CurrentThread == game);
            slot.Value.Gold = 2;
            slot.Save();
        }
        Task playing = Play();
        loop.RunUntil(() => playing.IsCompleted);
        Wait(playing);
        Equal(Stored("/gold"), "2");
    }

    public void BlockingTheGamesThreadIsNoDeadlock()
    {
        _ = new GameLoop();
        Slot<Progress> slot = Saves.SlotAsync<Progress>("save").Result;
        slot.SaveAsync().Wait();
        slot.LoadAsync().Wait();
        Equal(Saves.LatestAsync().Result.Slot, "save");
    }

    public void AContinuationMayBlockOnAnotherSave()
    {
        Slot<Progress> slot = Saves.Slot<Progress>("save");
        Stall stall = StallWriter();
        Task both = slot.SaveAsync().ContinueWith(_ =>
        {
            slot.Value.Gold = 2;
            slot.SaveAsync().Wait();
        }, TaskContinuationOptions.ExecuteSynchronously);
        stall.End();
        Wait(both);
        Equal(Stored("/gold"), "2");
    }

    public void TheSnapshotIsTakenAtTheCall()
    {
        int[] cells = new int[100];
        Slot<Progress> slot = Saves.Slot<Progress>("save");
        Stall stall = StallWriter();
        slot.Value.Bag.Add("lamp");
        Task saving = Task.WhenAll(slot.SaveAsync(), Saves.SaveAsync("cells", cells));
        slot.Value.Bag[0] = "soot";
        cells[99] = 1;
        Check(!saving.IsCompleted);
        Fails(Status.Busy, "time limit", () => Saves.Flush(TimeSpan.FromMilliseconds(5)));
        stall.End();
        Wait(saving);
        Equal(Stored("/bag") + Stored("/99", "cells"), "['lamp']0");
    }

    public void ASaveDuringALoadIsRefused()
    {
        Store("{'gold': 5}");
        Slot<Progress> slot = Saves.Slot<Progress>("save");
        Stall stall = StallWriter();
        Task loading = slot.LoadAsync();
        Fails(Status.Busy, "load", () => slot.SaveAsync());
        stall.End();
        Wait(loading);
    }

    public void ALoadThatIsConvertingHoldsUpNoOtherCall()
    {
        Store("{'x': 1}", "slow");
        Task<Slot<Slow>> loading = Saves.SlotAsync<Slow>("slow");
        Slow.Entered.Wait();
        Saves.Slot<Progress>("save").Save();
        Check(!loading.IsCompleted);
        Slow.Released.Set();
        Close();
        Equal(Wait(loading).State, SlotState.Loaded);
    }

    private sealed class Slow
    {
        public static readonly ManualResetEventSlim Entered = new(), Released = new();

        public Slow()
        {
            Entered.Set();
            Released.Wait();
        }
    }

    public void EverySaveOfABurstCompletes()
    {
        Slot<Progress> slot = Saves.Slot<Progress>("save");
        Wait(Task.WhenAll(Enumerable.Range(1, 500).Select(gold =>
        {
            slot.Value.Gold = gold;
            return gold % 100 == 1 ? Saves.SaveAsync("auto-*", slot.Value) : slot.SaveAsync();
        }).ToArray()));
        Equal(Stored("/gold"), "500");
    }

    public void ThreadsMayShareTheSaves()
    {
        Saves saves = Saves;
        Wait(Task.WhenAll(Enumerable.Range(0, 4).Select(number => Task.Run(async () =>
        {
            for (int i = 0; i < 5; i++)
            {
                using Slot<Progress> slot = await saves.SlotAsync<Progress>($"save-{number}");
                slot.Value.Gold++;
                await Task.WhenAll(slot.SaveAsync(), saves.Slot<Progress>("shared").SaveAsync(), saves.ListAsync());
            }
        }))));
        Same(Enumerable.Range(0, 4).Select(number => Stored("/gold", $"save-{number}")), "5", "5", "5", "5");
    }

    public void AFailureThatNobodyAwaitsIsRaisedOnTheGamesThread()
    {
        var loop = new GameLoop();
        Thread heardOn = null;
        Saves.Failed += _ => heardOn = Thread.CurrentThread;
        Slot<Progress> slot = Saves.Slot<Progress>("save");
        BreakStorage();
        slot.Value.Gold = 3;
        slot.SaveAsync();
        loop.RunUntil(() => heardOn != null);
        Equal((heardOn, Failures.Single().Status), (Thread.CurrentThread, Status.Unavailable));
        Fails(Status.Unavailable, "save", () => Saves.Flush());

        File.Delete(Folder + "/game");
        slot.SaveAsync();
        Saves.Flush();
        Equal(Stored("/gold"), "3");
    }

    public void AFlushFailsUntilALostAutosaveIsMadeUpFor()
    {
        BreakStorage();
        Throws<KeepsakeException>(() => Wait(Saves.SaveAsync("auto-*", new Progress())));
        Fails(Status.Unavailable, "auto-", () => Saves.Flush());
        Fails(Status.Unavailable, "auto-", () => Saves.Flush());

        File.Delete(Folder + "/game");
        Wait(Saves.SaveAsync("auto-*", new Progress()));
        Saves.Flush();
        Equal(Failures.Count, 1);
    }

    public void AFlushDoesNotReportAFailedLoad()
    {
        Store("{'gold': 'lots'}");
        Task loading = Saves.SlotAsync<Progress>("save");
        Saves.Flush();
        Check(loading.IsCompleted);
    }

    public void DisposingPinsWhatIsUnsaved()
    {
        _ = new GameLoop();
        Slot<Progress> slot = Saves.Slot<Progress>("save");
        Store("{'gold': 50}");
        slot.Value.Gold = 7;
        slot.SaveAsync();
        Close();
        Equal(Failures.First().Status, Status.Conflict);
        slot = Saves.Slot<Progress>("save");
        slot.Restore(slot.History().Single(entry => entry.Cause == "unsaved"));
        Equal(slot.Value.Gold, 7);
    }

    public void AHandlerMaySaveOrThrow()
    {
        Slot<Progress> slot = Saves.Slot<Progress>("save");
        Store("{'gold': 50}");
        var answered = new ManualResetEventSlim();
        Saves.Failed += _ =>
        {
            slot.KeepMineAsync().Wait();
            answered.Set();
            throw new InvalidOperationException("careless");
        };
        TextWriter before = Console.Error, log = new StringWriter();
        Console.SetError(log);
        slot.SaveAsync();
        answered.Wait();
        Saves.Flush();
        Console.SetError(before);
        Has(log.ToString(), "careless");
        Equal(Stored("/gold"), "0");
    }

    public void AHandlerThatBlocksHoldsUpNoOtherThread()
    {
        ManualResetEventSlim entered = new(), released = new();
        Slot<Progress> slot = Saves.Slot<Progress>("save");
        Store("{'gold': 50}");
        Saves.Failed += _ =>
        {
            entered.Set();
            released.Wait();
        };
        slot.SaveAsync();
        entered.Wait();
        Wait(slot.KeepMineAsync());
        Saves.Flush();
        Close();
        released.Set();
        Equal(Stored("/gold"), "0");
    }

    public void ACollectionDuringASaveLosesNothing()
    {
        Stall stall = StallWriter();
        SaveAndForget();
        Collect();
        stall.End();
        Saves.Flush();
        Equal(Stored("/gold", "auto-1") + Wait(Saves.LatestAsync("auto-*")).Title, "4Kept");
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private void SaveAndForget() => Saves.SaveAsync("auto-*", new Progress { Gold = 4 }, new { Title = "Kept" });
}
