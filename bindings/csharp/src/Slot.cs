using System;
using System.Collections.Generic;
using System.Threading.Tasks;
using Keepsake.Interop;
using Keepsake.Mapping;
using static Keepsake.Interop.Native;

namespace Keepsake
{
    /// <summary>
    /// One save, whatever its type. It stays open until it or its <see cref="Saves"/> is disposed of. Its
    /// properties never wait. Methods whose names do not end in Async wait for the disk.
    /// </summary>
    public abstract class Slot : IDisposable
    {
        private readonly Saves saves;
        private readonly SlotHandle handle;
        private readonly Type type;
        private readonly Func<object> makeDefault;

        private volatile Shown shown = null!;
        private volatile object current = null!;

        // Background loads that have yet to replace the value. Until then a save would undo them.
        private int loads;

        // Whether the save was refused for not fitting the type. A reload then does not try it again.
        private bool isUnfit;

        // Whether the game has given a summary, which the handle then stores with each write.
        private bool hasSummary;

        private protected Slot(Saves saves, string name, Type type)
        {
            this.saves = saves;
            this.type = type;
            Name = name;
            handle = saves.OpenHandle(name);
            makeDefault = Conversion(handle, type); // A handle shows the default until it has loaded.
            Refresh();
        }

        private delegate Status DirectCall(ref IntPtr error);

        /// <summary>The slot's name.</summary>
        public string Name { get; }

        /// <summary>Where the value came from.</summary>
        public SlotState State => shown.State;

        /// <summary>Why the save is refused, or what it was recovered from; otherwise null.</summary>
        public KeepsakeException? Problem => shown.Problem;

        /// <summary>The summary of the stored save; empty if it has none.</summary>
        public SaveValue Summary => shown.Meta.Get("/summary", SaveValue.Empty);

        /// <summary>This machine's last write, if the last load found that the stored save lacks it.</summary>
        public Conflict? Rollback => shown.Rollback is SaveValue row ? new Conflict(row) : null;

        /// <summary>The game's value. A background load replaces it from the poller's thread.</summary>
        private protected object Current
        {
            get => current;
            set => current = value;
        }

        /// <summary>Stores the value, and returns once it is durable.</summary>
        /// <param name="summary">What a menu shows of the save. By default the last one is kept.</param>
        /// <exception cref="KeepsakeException">It was not stored. The value is as the game left it.</exception>
        public void Save(object? summary = null)
        {
            using Gate.Pass pass = Enter();
            using ValueHandle snapshot = Prepare(summary);
            Call((ref IntPtr error) => ks_slot_commit(handle, snapshot.Pointer, ref error));
        }

        /// <summary>
        /// Takes a snapshot of the value, and stores it in the background. The game may change the value as
        /// soon as this returns, and may save at any rate.
        /// </summary>
        /// <param name="summary">What a menu shows of the save. By default the last one is kept.</param>
        /// <returns>A task that completes once the save is durable.</returns>
        /// <exception cref="KeepsakeException">The value cannot be saved, or the slot is loading.</exception>
        public Task SaveAsync(object? summary = null) => Ask(() =>
        {
            using ValueHandle snapshot = Prepare(summary);
            return Write((IntPtr done, IntPtr user, ref IntPtr error) =>
                ks_slot_commit_async(handle, snapshot.Pointer, done, user, ref error));
        });

        /// <summary>Reads the save again, and replaces the value with a new object.</summary>
        /// <exception cref="KeepsakeException">The save is refused. The game keeps its value.</exception>
        public void Load()
        {
            using Gate.Pass pass = Enter();
            CheckLoaded();
            ThrowAny(TryRead(save => Walk.LoadSave(type, save)));
        }

        /// <summary><see cref="Load"/> in the background. Until it completes, a save is refused as busy.</summary>
        public Task LoadAsync() => Ask(() => QueueReload(ThrowAny));

        /// <summary>
        /// Answers <see cref="Status.Conflict"/> from a save: stores the value that was refused, and pins the
        /// other save in history. To keep the other save instead, load.
        /// </summary>
        public Task KeepMineAsync() => Ask(() =>
        {
            CheckLoaded();
            return Write((IntPtr done, IntPtr user, ref IntPtr error) =>
                ks_slot_keep_mine_async(handle, done, user, ref error));
        });

        /// <summary>Settles a conflict of this slot's, and then loads the result in place of the value.</summary>
        /// <param name="conflict">From <see cref="Saves.ConflictsAsync"/> or <see cref="Rollback"/>.</param>
        /// <param name="choice">What becomes of it.</param>
        /// <returns>
        /// A task that fails with <see cref="Status.Conflict"/> if a merge leaves places unsettled. Nothing
        /// has then changed, and the failure's detail lists them at <c>/unsettled</c>.
        /// </returns>
        public Task ResolveAsync(Conflict conflict, Choice choice)
        {
            if ((conflict ?? throw new ArgumentNullException(nameof(conflict))).Slot != Name)
                throw new KeepsakeException(Status.Misuse, $"slot \"{Name}\": that conflict is {conflict.Slot}'s");
            return ReplaceAsync((IntPtr done, IntPtr user, ref IntPtr error) =>
                ks_slot_resolve_async(handle, TextOrNull(conflict.File), choice, done, user, ref error));
        }

        /// <summary>Changes one place in the stored summary, at no cost to the save's time or backups.</summary>
        /// <param name="place">Such as <c>/title</c>.</param>
        /// <param name="item">Anything that can be saved. Null removes the place.</param>
        public Task LabelAsync(string place, object? item) => Ask(() =>
        {
            byte[] pointer = Text(place);
            SaveValue label = SaveValue.From(item);
            return Write((IntPtr done, IntPtr user, ref IntPtr error) =>
                ks_slot_write_summary_async(handle, pointer, label.Retain(), done, user, ref error));
        });

        /// <summary>Keeps the stored save in history for good, as a checkpoint.</summary>
        /// <param name="label">Any text, for the game or the player to know it by.</param>
        public Task PinAsync(string? label = null) => Ask(() => Write((IntPtr done, IntPtr user, ref IntPtr error) =>
            ks_slot_pin_async(handle, TextOrNull(label), done, user, ref error)));

        /// <summary>Removes an entry that <see cref="PinAsync"/> made.</summary>
        public void Unpin(HistoryEntry entry)
        {
            using Gate.Pass pass = Enter();
            byte[] name = Text((entry ?? throw new ArgumentNullException(nameof(entry))).Name);
            Call((ref IntPtr error) => ks_slot_unpin(handle, name, ref error));
        }

        /// <summary>Lists the slot's backups and pinned saves, newest first.</summary>
        public IReadOnlyList<HistoryEntry> History()
        {
            using Gate.Pass pass = Enter();
            IntPtr entries = default;
            Call((ref IntPtr error) => ks_history_list(handle, out entries, ref error));
            return Entries(new SaveValue(entries));
        }

        /// <summary><see cref="History"/> in the background, after the saves that are queued.</summary>
        public Task<IReadOnlyList<HistoryEntry>> HistoryAsync() => Ask(() =>
            saves.Gate.Queue<IReadOnlyList<HistoryEntry>>(
                (IntPtr done, IntPtr user, ref IntPtr error) => ks_history_list_async(handle, done, user, ref error),
                (entries, failure) =>
                {
                    Refresh();
                    return failure == null ? Entries(SaveValue.Share(entries)) : throw failure;
                }));

        /// <summary>Brings back an earlier save, and loads it. What it replaces is pinned, even if refused.</summary>
        /// <param name="entry">By default, the newest backup that loads; each such call goes further back.</param>
        public void Restore(HistoryEntry? entry = null) =>
            Replace((ref IntPtr error) => ks_slot_restore(handle, TextOrNull(entry?.Name), ref error));

        /// <summary><see cref="Restore"/> in the background. Until it completes, a save is refused as busy.</summary>
        public Task RestoreAsync(HistoryEntry? entry = null) =>
            ReplaceAsync((IntPtr done, IntPtr user, ref IntPtr error) =>
                ks_slot_restore_async(handle, TextOrNull(entry?.Name), done, user, ref error));

        /// <summary>Starts a new game: stores the default, and loads it. The old save is pinned.</summary>
        public void Reset()
        {
            using Gate.Pass pass = Enter();
            using ValueHandle snapshot = Snapshot(Name, type, makeDefault(), inherits: false);
            try
            {
                ForgetSummary(keepsStored: false);
                Replace((ref IntPtr error) => ks_slot_reset(handle, snapshot.Pointer, ref error));
            }
            finally
            {
                ForgetSummary(keepsStored: true);
            }
        }

        /// <summary>Deletes the save, which <see cref="Restore"/> can undo, and loads the default.</summary>
        /// <exception cref="KeepsakeException"><see cref="Status.Missing"/> if there is none.</exception>
        public void Remove() => Replace((ref IntPtr error) => ks_slot_remove(handle, ref error));

        /// <summary>Moves the stored save, with its history, to a slot that has none. Both then load.</summary>
        public void MoveTo(Slot other)
        {
            if ((other ?? throw new ArgumentNullException(nameof(other))).saves != saves)
                throw new KeepsakeException(Status.Misuse, $"slot \"{other.Name}\" belongs to other saves");
            using Gate.Pass pass = other.Enter();
            other.CheckLoaded();
            Replace((ref IntPtr error) => ks_slot_move(handle, other.handle, ref error));
            other.Load();
        }

        /// <summary>Waits for background work, and closes the slot, as <see cref="Saves.Dispose"/> does.</summary>
        public void Dispose()
        {
            using (saves.Gate.Enter(evenIfClosed: true))
            {
                if (!handle.IsClosed)
                    saves.Gate.Flush();
                if (!handle.IsClosed) // Another thread may have got in meanwhile.
                    Close();
            }
            saves.Notices.Raise();
            GC.SuppressFinalize(this);
        }

        internal static ValueHandle Snapshot(string name, Type type, object? value, bool inherits)
        {
            try
            {
                return value != null
                    ? new ValueHandle(Walk.SaveWhole(type, value, inherits))
                    : throw new KeepsakeException(Status.Misuse, "there is no value to save");
            }
            catch (KeepsakeException failure)
            {
                throw KeepsakeException.InSlot(name, failure);
            }
        }

        /// <summary>Converts what a handle shows now, later and on any thread.</summary>
        internal static Func<object> Conversion(SlotHandle slot, Type type)
        {
            IntPtr shown = ks_slot_value(slot);
            bool isDefault = ks_slot_state(slot) is not (SlotState.Loaded or SlotState.Recovered);
            SaveValue save = isDefault && Values.IsNull(shown) ? SaveValue.Empty : SaveValue.Share(shown).Weighed();
            return () =>
            {
                object loaded = Walk.LoadSave(type, save.Pointer);
                GC.KeepAlive(save);
                return loaded;
            };
        }

        /// <summary>Loads a handle's save, which is refused if <paramref name="convert"/> throws.</summary>
        internal static KeepsakeException? Read(SlotHandle slot, Action<IntPtr> convert)
        {
            IntPtr error = default, user = Callbacks.User(convert);
            Status status = ks_slot_load(slot, Callbacks.Load, user, ref error);
            Callbacks.Free(user);
            return Errors.Take(status, error);
        }

        internal static void TakeWarnings(SlotHandle slot, Notices notices)
        {
            IntPtr warnings = ks_slot_take_warnings(slot);
            if (warnings != IntPtr.Zero)
                Array.ForEach(new SaveValue(warnings).Get<string[]>(), notices.Warn);
        }

        internal void Close()
        {
            IntPtr error = default;
            saves.Forget(this);
            saves.Notices.Fail(Errors.Take(handle.Close(ref error), error));
        }

        /// <summary>Whether its name still leads to its save, as it may not once a variable has changed.</summary>
        internal bool IsCurrent()
        {
            IntPtr error = default;
            Errors.Check(ks_slot_is_current(handle, out byte isCurrent, ref error), error);
            return isCurrent != 0;
        }

        /// <summary>A value that outlived its erased save would bring that back at the next autosave.</summary>
        internal void NoticeErasure(string pattern)
        {
            bool Covers(string part) =>
                part.EndsWith('*') ? Name.StartsWith(part.TrimEnd('*'), StringComparison.Ordinal) : part == Name;

            // A profile's saves go though no pattern names them, and a slot may have had no save to lose.
            bool isErased = State != SlotState.Missing || (Array.Exists(pattern.Split(','), Covers) && IsCurrent());
            if (isErased && ks_slot_state(handle) == SlotState.Missing)
                Current = makeDefault();
            Refresh();
        }

        /// <summary>
        /// Ends the load that opens the slot. A refused save is no failure of that: the game gets the
        /// default, and the slot protects the save.
        /// </summary>
        private protected void EndFirstLoad(KeepsakeException? failure)
        {
            if (failure == null)
                return;
            try
            {
                Current = State == SlotState.Refused ? makeDefault() : throw failure;
                saves.Notices.Warn(failure.Message);
            }
            catch (KeepsakeException)
            {
                saves.Forget(this);
                handle.Dispose();
                throw;
            }
        }

        private protected Task<T> QueueReload<T>(Func<KeepsakeException?, T> then) => QueueLoad(
            (IntPtr done, IntPtr user, ref IntPtr error) => ks_slot_reload_async(handle, done, user, ref error),
            then,
            retries: isUnfit);

        private static bool ThrowAny(KeepsakeException? failure) => failure == null ? true : throw failure;

        private static bool HasReplaced(KeepsakeException? failure) =>
            failure == null || failure.Status == Status.Unsynced;

        private static HistoryEntry[] Entries(SaveValue rows) =>
            Array.ConvertAll(rows.Weighed().Get<SaveValue[]>(), row => new HistoryEntry(row));

        /// <summary>Queues a request after which the handle shows another value, and converts that.</summary>
        private Task<T> QueueLoad<T>(Request request, Func<KeepsakeException?, T> then, bool retries = false)
        {
            KeepsakeException? refusal = null;
            Task<T> task = saves.Gate.QueueLoad(request, failure =>
            {
                refusal = failure;
                return HasReplaced(failure) ? Conversion(handle, type) : () => failure!;
            }, (loaded, thrown) =>
            {
                loads--;
                if (HasReplaced(refusal) && thrown == null)
                {
                    (Current, isUnfit) = (loaded!, false);
                    ForgetSummary(keepsStored: true);
                }
                Refresh();
                if (thrown != null) // The library protects a save only if it sees the conversion fail.
                    return then(TryRead(_ => throw thrown));
                return then(refusal != null && retries ? TryRead(save => Walk.LoadSave(type, save)) : refusal);
            });
            loads++;
            return task;
        }

        private KeepsakeException? TryRead(Func<IntPtr, object> convert)
        {
            object? loaded = null;
            isUnfit = false;
            KeepsakeException? failure = Read(handle, save =>
            {
                isUnfit = true;
                loaded = convert(save);
                isUnfit = false;
            });
            if (failure == null)
            {
                Current = loaded!;
                ForgetSummary(keepsStored: true);
            }
            Refresh();
            return failure;
        }

        /// <summary>Inside the gate, so that no load can come between the snapshot and its commit.</summary>
        private ValueHandle Prepare(object? summary)
        {
            CheckLoaded();
            if ((type == typeof(object) ? Current.GetType() : type).IsInstanceOfType(summary))
            {
                throw new KeepsakeException(Status.Misuse,
                    $"slot \"{Name}\": the argument is a menu's summary; to save that value, assign it to Value");
            }
            SaveValue? described = summary == null ? null : SaveValue.From(summary);
            ValueHandle snapshot = Snapshot(Name, type, Current, inherits: true);
            IntPtr error = default;
            hasSummary |= described != null;
            if (described != null)
                Errors.Check(ks_slot_set_meta(handle, Text("/summary"), described.Retain(), ref error), error);
            return snapshot;
        }

        /// <summary>A summary describes the value that it came with, and not what a load puts in its place.</summary>
        private void ForgetSummary(bool keepsStored)
        {
            if (!hasSummary)
                return;
            IntPtr error = default;
            IntPtr stored = keepsStored ? ks_value_get(ks_slot_meta(handle), Text("/summary")) : default;
            IntPtr summary = stored != default ? ks_value_retain(stored) : ks_value_new_null();
            Errors.Check(ks_slot_set_meta(handle, Text("/summary"), summary, ref error), error);
        }

        private void CheckLoaded()
        {
            if (loads > 0)
                throw new KeepsakeException(Status.Busy, $"slot \"{Name}\" is loading; await that first");
        }

        private Gate.Pass Enter()
        {
            Gate.Pass pass = saves.Gate.Enter();
            if (!handle.IsClosed)
                return pass;
            pass.Dispose();
            throw new ObjectDisposedException($"slot \"{Name}\"");
        }

        private Task<T> Ask<T>(Func<Task<T>> queue) => saves.Ask(() =>
        {
            using Gate.Pass pass = Enter();
            return queue();
        });

        private void Call(DirectCall call)
        {
            IntPtr error = default;
            KeepsakeException? failure = Errors.Take(call(ref error), error);
            if (failure != null && Lifetime.IsQuitting)
                saves.PinUnsaved();
            Refresh();
            ThrowAny(failure);
        }

        /// <summary>Makes a call that stores some other value, which the game must then have.</summary>
        private void Replace(DirectCall call)
        {
            using Gate.Pass pass = Enter();
            CheckLoaded();
            try
            {
                Call(call);
            }
            catch (KeepsakeException failure) when (failure.Status == Status.Unsynced)
            {
                Load();
                throw;
            }
            Load();
        }

        private Task<bool> ReplaceAsync(Request request) => Ask(() => QueueLoad(request, failure =>
        {
            saves.Notices.Fail(failure);
            return ThrowAny(failure);
        }));

        private Task<bool> Write(Request request) => saves.Gate.Queue(request, (_, failure) =>
        {
            Refresh();
            saves.Notices.Fail(failure);
            return ThrowAny(failure);
        });

        private void Refresh()
        {
            shown = new Shown(handle);
            TakeWarnings(handle, saves.Notices);
        }

        /// <summary>What the handle showed after its last call, for reading outside the gate.</summary>
        private sealed class Shown
        {
            public Shown(SlotHandle slot)
            {
                State = ks_slot_state(slot);
                Problem = Errors.Copy(ks_slot_problem(slot));
                Meta = SaveValue.ShareOrNull(ks_slot_meta(slot))?.Weighed() ?? SaveValue.Empty;
                Rollback = SaveValue.ShareOrNull(ks_slot_rollback(slot));
            }

            public SlotState State { get; }

            public KeepsakeException? Problem { get; }

            public SaveValue Meta { get; }

            public SaveValue? Rollback { get; }
        }
    }

    /// <summary>One save, as a <typeparamref name="T"/> that the game changes and then saves.</summary>
    public sealed class Slot<T> : Slot where T : notnull
    {
        internal Slot(Saves saves, string name) : base(saves, name, typeof(T)) { }

        /// <summary>
        /// The game's data: the save, or a new <typeparamref name="T"/> if there is none. A load replaces it
        /// with another object. No other thread may change it during a call that saves.
        /// </summary>
        public T Value
        {
            get => (T)Current;
            set => Current = value ?? throw new ArgumentNullException(nameof(value));
        }

        internal Task<Slot<T>> FirstLoad { get; private set; } = null!;

        internal void LoadFirst()
        {
            try
            {
                Load();
            }
            catch (KeepsakeException failure)
            {
                EndFirstLoad(failure);
            }
            FirstLoad = Task.FromResult(this);
        }

        internal void LoadFirstAsync() => FirstLoad = QueueReload(failure =>
        {
            EndFirstLoad(failure);
            return this;
        });
    }
}
