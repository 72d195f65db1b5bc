using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading.Tasks;
using Keepsake.Interop;
using Keepsake.Mapping;
using static Keepsake.Interop.Native;

namespace Keepsake
{
    // The calls of a save menu, which need no open slot. A pattern is a slot's name, a prefix and then *,
    // or several of those with commas between.
    public sealed partial class Saves
    {
        private bool isNewGame;

        /// <summary>
        /// Says that the next <see cref="SaveAsync"/> begins a new game, so that the last autosave of the old
        /// one is pinned. Call it for New Game.
        /// </summary>
        public void BeginNewGame()
        {
            using (Gate.Enter())
                isNewGame = true;
        }

        /// <summary>
        /// Takes a snapshot of a whole game, and stores it in place of whatever the target holds, which
        /// becomes a backup, or a pin if it did not fit the game's class. A <see cref="Keepsake.Slot"/> that is
        /// open on the target must then load again.
        /// </summary>
        /// <param name="target">
        /// A slot. Or a family such as <c>auto-*</c>: its oldest member if it rotates, and otherwise its
        /// first free number.
        /// </param>
        /// <param name="value">The game's state.</param>
        /// <param name="summary">What a menu shows, such as <c>new { Title = "Cave", Thumbnail = png }</c>.</param>
        /// <returns>The name of the slot, once the save is durable.</returns>
        public unsafe Task<string> SaveAsync<T>(string target, T value, object? summary = null) where T : notnull =>
            Ask(() =>
            {
                using ValueHandle snapshot = Keepsake.Slot.Snapshot(target, typeof(T), value, inherits: true);
                SaveValue? shown = summary == null ? null : SaveValue.From(summary);
                SaveValue? origin = UnknownMembers.OriginOf(value);
                Task<string> task = Gate.Queue((IntPtr done, IntPtr user, ref IntPtr error) =>
                {
                    var options = new SaveOptions
                    {
                        Size = (uint)sizeof(SaveOptions),
                        Flags = isNewGame ? SaveNewGame : 0,
                        Summary = shown?.Pointer ?? IntPtr.Zero,
                        Origin = origin?.Pointer ?? IntPtr.Zero,
                    };
                    return ks_context_save_async(
                        Gate.Context, Text(target), snapshot.Pointer, &options, done, user, ref error);
                }, (result, failure) => NoteSaved(result, failure));
                isNewGame = false;
                GC.KeepAlive(shown);
                GC.KeepAlive(origin);
                return task;
            });

        /// <summary>Loads a whole game from a slot, as it is stored now. No slot stays open.</summary>
        /// <returns>A task that fails with <see cref="Status.Missing"/>, or with why the save is refused.</returns>
        public Task<T> LoadAsync<T>(string name) where T : notnull => Ask(() =>
        {
            // This handle never writes, so it can stand beside that of an open Slot.
            SlotHandle slot = OpenHandle(name);
            Func<object> Deliver(KeepsakeException? failure)
            {
                Keepsake.Slot.TakeWarnings(slot, Notices);
                if (ks_slot_state(slot) == SlotState.Missing)
                    failure = new KeepsakeException(Status.Missing, $"slot \"{name}\" has no save");
                if (failure == null)
                    return Keepsake.Slot.Conversion(slot, typeof(T));
                slot.Dispose();
                throw failure;
            }
            T Convert(object? loaded, Exception? thrown)
            {
                using (slot)
                {
                    if (thrown == null)
                        return (T)loaded!;
                    // The library pins a save only if it sees the conversion fail.
                    _ = Keepsake.Slot.Read(slot, _ => throw thrown);
                    throw KeepsakeException.InSlot(name, thrown);
                }
            }
            try
            {
                return Gate.QueueLoad(
                    (IntPtr done, IntPtr user, ref IntPtr error) => ks_slot_reload_async(slot, done, user, ref error),
                    Deliver,
                    Convert);
            }
            catch
            {
                slot.Dispose();
                throw;
            }
        });

        /// <summary>
        /// Loads the newest save that loads and fits <typeparamref name="T"/>, and warns of each that it passes
        /// over. No slot stays open.
        /// </summary>
        /// <param name="pattern">The slots that hold such games, such as <c>auto-*,save-*</c>.</param>
        /// <returns>Null if there is no save. If there are some and none will do, the task fails.</returns>
        public Task<T?> ContinueAsync<T>(string pattern) where T : class =>
            ContinueFrom<T>(LatestAsync(pattern ?? throw new ArgumentNullException(nameof(pattern))), pattern);

        /// <summary>
        /// Describes the newest save that loads, for a title screen. It may not fit the game's class, so go on
        /// with <see cref="ContinueAsync"/>.
        /// </summary>
        /// <param name="pattern">Such as <c>auto-*,save-*</c>. By default, every slot that records its time.</param>
        /// <returns>Null if there is no save. If there are some and none loads, the task fails.</returns>
        public Task<SaveInfo?> LatestAsync(string? pattern = null) => Ask(() => Gate.Queue(
            (IntPtr done, IntPtr user, ref IntPtr error) =>
                ks_context_latest_async(Gate.Context, TextOrNull(pattern), done, user, ref error),
            (result, failure) => failure?.Status == Status.Missing ? null : new SaveInfo(Report(result, failure))));

        /// <summary>Lists the saves for a menu, newest first.</summary>
        /// <param name="pattern">Such as <c>auto-*,save-*</c>. By default, every slot.</param>
        /// <param name="load">
        /// Whether to load each save in full. Otherwise only its header is read, which does not show that it
        /// is too new or breaks a rule, nor damage deep in a large one.
        /// </param>
        public Task<IReadOnlyList<SaveInfo>> ListAsync(string? pattern = null, bool load = false) => Ask(() =>
            Gate.Queue<IReadOnlyList<SaveInfo>>(
                (IntPtr done, IntPtr user, ref IntPtr error) => ks_context_list_async(
                    Gate.Context, TextOrNull(pattern), ListNewestFirst | (load ? ListLoad : 0), done, user, ref error),
                (result, failure) => Rows(result, failure)
                    .Select(row => new SaveInfo(row)).Where(save => save.State != SlotState.Missing).ToArray()));

        /// <summary>Lists the other versions of saves that a sync client has left. It changes nothing.</summary>
        /// <param name="pattern">Such as <c>auto-*,save-*</c>. By default, every slot.</param>
        public Task<IReadOnlyList<Conflict>> ConflictsAsync(string? pattern = null) => Ask(() =>
            Gate.Queue<IReadOnlyList<Conflict>>(
                (IntPtr done, IntPtr user, ref IntPtr error) =>
                    ks_context_conflicts_async(Gate.Context, TextOrNull(pattern), done, user, ref error),
                (result, failure) => Array.ConvertAll(Rows(result, failure), row => new Conflict(row))));

        /// <summary>
        /// Destroys saves for good, with their history and conflict copies. An open slot among them
        /// goes back to its default.
        /// </summary>
        /// <param name="pattern">Such as <c>save-3</c>, or <c>*</c> for all of the player's data.</param>
        public void Erase(string pattern)
        {
            using Gate.Pass pass = Gate.Enter();
            Gate.Flush();
            IntPtr error = default;
            Status status = ks_context_erase(Gate.Context, Text(pattern), 0, out IntPtr report, ref error);
            KeepsakeException? failure = Errors.Take(status, error);
            if (failure == null)
                Warn(new SaveValue(report));
            foreach (Slot slot in openSlots.ToArray())
                slot.NoticeErasure(pattern);
            if (failure != null)
                throw failure;
        }

        private async Task<T?> ContinueFrom<T>(Task<SaveInfo?> finding, string pattern) where T : class
        {
            if (await finding.ConfigureAwait(false) is not SaveInfo latest)
                return null;
            KeepsakeException? first = null;
            async Task<T?> TryLoad(SaveInfo save)
            {
                try
                {
                    return await LoadAsync<T>(save.Slot).ConfigureAwait(false);
                }
                catch (KeepsakeException failure) when (failure.Status != Status.NoMemory)
                {
                    first ??= failure;
                    Notices.Warn(failure.Message + "; it was passed over");
                    return null;
                }
            }
            if (await TryLoad(latest).ConfigureAwait(false) is T newest)
                return newest;
            IReadOnlyList<SaveInfo> all = await ListAsync(pattern).ConfigureAwait(false);
            foreach (SaveInfo save in all.Where(save => save.Slot != latest.Slot))
            {
                if (await TryLoad(save).ConfigureAwait(false) is T older)
                    return older;
            }
            throw first!;
        }

        private string NoteSaved(IntPtr result, KeepsakeException? failure)
        {
            Notices.Fail(failure);
            return Report(result, failure).Get<string>("/slot");
        }

        private SaveValue Report(IntPtr result, KeepsakeException? failure) =>
            failure == null ? Warn(SaveValue.Share(result)) : throw failure;

        private SaveValue Warn(SaveValue report)
        {
            Array.ForEach(report.Get("/warnings", Array.Empty<string>()), Notices.Warn);
            return report;
        }

        private static SaveValue[] Rows(IntPtr result, KeepsakeException? failure) =>
            failure == null ? SaveValue.Share(result).Weighed().Get<SaveValue[]>() : throw failure;
    }
}
