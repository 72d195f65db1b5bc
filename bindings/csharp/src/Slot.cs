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

        // The manifest's default, which a handle shows until it has loaded.
        private readonly SaveValue initial;

        private volatile Shown shown = null!;
        private volatile object current = null!;

        private protected Slot(Saves saves, string name, Type type)
        {
            this.saves = saves;
            this.type = type;
            Name = name;
            handle = saves.OpenHandle(name);
            initial = SaveValue.Share(ks_slot_value(handle));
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

        /// <summary>The game's value. A load replaces it on whichever thread delivers the result.</summary>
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
            object? loaded = null;
            IntPtr user = Callbacks.User(new Request { Read = save => loaded = Walk.LoadSave(type, save) });
            try
            {
                Call((ref IntPtr error) => ks_slot_load(handle, Callbacks.Load, user, ref error));
            }
            finally
            {
                Callbacks.Free(user);
            }
            Current = loaded!;
        }

        /// <summary><see cref="Load"/> in the background. Until it completes, a save is refused as busy.</summary>
        public Task LoadAsync() => Ask(() => QueueLoad(failure => failure == null ? true : throw failure));

        /// <summary>
        /// Answers <see cref="Status.Conflict"/> from a save: stores the value that was refused, and pins the
        /// other save in history. To keep the other save instead, load.
        /// </summary>
        public Task KeepMineAsync() => Ask(() => Write((IntPtr done, IntPtr user, ref IntPtr error) =>
            ks_slot_keep_mine_async(handle, done, user, ref error)));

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
            // The load is queued as the result is delivered, so that no save of the old value comes between.
            TaskCompletionSource<bool> promise = Request.NewPromise<bool>();
            bool Settle(KeepsakeException? failure) =>
                failure == null ? promise.TrySetResult(true) : promise.TrySetException(failure);
            Ask(() => Queue(
                (IntPtr done, IntPtr user, ref IntPtr error) =>
                    ks_slot_resolve_async(handle, TextOrNull(conflict.File), choice, done, user, ref error),
                failure =>
                {
                    try
                    {
                        return failure != null ? Settle(failure) : QueueLoad(Settle).IsCompleted;
                    }
                    catch (KeepsakeException refusal)
                    {
                        return Settle(refusal);
                    }
                }));
            return promise.Task;
        }

        /// <summary>Changes one place in the stored summary, at no cost to the save's time or backups.</summary>
        /// <param name="place">Such as <c>/title</c>.</param>
        /// <param name="item">Anything that can be saved. Null removes the place.</param>
        public Task LabelAsync(string place, object? item) => Ask(() =>
        {
            byte[] pointer = Text(place);
            SaveValue label = SaveValue.From(item);
            return Write((IntPtr done, IntPtr user, ref IntPtr error) =>
                ks_slot_label_async(handle, pointer, label.Retain(), done, user, ref error));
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
            SaveValue[] rows = new SaveValue(entries).Weighed().Get<SaveValue[]>();
            return Array.ConvertAll(rows, row => new HistoryEntry(row));
        }

        /// <summary>Brings back an earlier save, and loads it. What it replaces is pinned, even if refused.</summary>
        /// <param name="entry">By default, the newest backup that loads; each such call goes further back.</param>
        public void Restore(HistoryEntry? entry = null) =>
            Replace((ref IntPtr error) => ks_slot_restore(handle, TextOrNull(entry?.Name), ref error));

        /// <summary>Starts a new game: stores the default, and loads it. The old save is pinned, even if refused.</summary>
        public void Reset()
        {
            using Gate.Pass pass = Enter();
            using ValueHandle snapshot = Snapshot(Name, type, Default(), inherits: false);
            Replace((ref IntPtr error) => ks_slot_reset(handle, snapshot.Pointer, ref error));
        }

        /// <summary>Deletes the save, which <see cref="Restore"/> can undo. The value goes back to the default.</summary>
        /// <exception cref="KeepsakeException"><see cref="Status.Missing"/> if there is none.</exception>
        public void Remove() => Replace((ref IntPtr error) => ks_slot_remove(handle, ref error));

        /// <summary>Moves the stored save, with its history, to a slot that has none. Both then load.</summary>
        public void MoveTo(Slot other)
        {
            if ((other ?? throw new ArgumentNullException(nameof(other))).saves != saves)
                throw new KeepsakeException(Status.Misuse, $"slot \"{other.Name}\" belongs to other saves");
            using Gate.Pass pass = other.Enter();
            Replace((ref IntPtr error) => ks_slot_move(handle, other.handle, ref error));
            other.Load();
        }

        /// <summary>Waits for background work, and closes the slot, as <see cref="Saves.Dispose"/> does.</summary>
        public void Dispose()
        {
            using (saves.Gate.Enter(evenIfClosed: true))
            {
                if (handle.IsClosed)
                    return;
                saves.Gate.Flush();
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
                    ? new ValueHandle(Walk.Save(type, value, inherits))
                    : throw new KeepsakeException(Status.Misuse, "there is no value to save");
            }
            catch (KeepsakeException failure)
            {
                string message = $"slot \"{name}\": {failure.Message}";
                throw new KeepsakeException(failure.Status, message, failure.InnerException)
                {
                    Detail = failure.Detail,
                };
            }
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

        /// <summary>A value that outlived its erased save would bring that back at the next autosave.</summary>
        internal void NoticeErasure()
        {
            if (State != SlotState.Missing && ks_slot_state(handle) == SlotState.Missing)
                Current = Default();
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
                Current = State == SlotState.Refused ? Default() : throw failure;
                saves.Notices.Warn(failure.Message);
            }
            catch (KeepsakeException)
            {
                saves.Forget(this);
                handle.Dispose();
                throw;
            }
        }

        private protected Task<T> QueueLoad<T>(Func<KeepsakeException?, T> then)
        {
            object? loaded = null;
            return Queue(
                (IntPtr done, IntPtr user, ref IntPtr error) =>
                    ks_slot_load_async(handle, Callbacks.Load, done, user, ref error),
                failure =>
                {
                    if (failure == null)
                        Current = loaded!;
                    return then(failure);
                },
                save => loaded = Walk.LoadSave(type, save));
        }

        private object Default() => Walk.LoadSave(type, initial.Pointer);

        /// <summary>The snapshot is taken inside the gate, so that no load can come between it and its commit.</summary>
        private ValueHandle Prepare(object? summary)
        {
            SaveValue? described = summary == null ? null : SaveValue.From(summary);
            ValueHandle snapshot = Snapshot(Name, type, Current, inherits: true);
            IntPtr error = default;
            if (described != null)
                Errors.Check(ks_slot_set_meta(handle, Text("/summary"), described.Retain(), ref error), error);
            return snapshot;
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
            Refresh();
            if (failure != null)
                throw failure;
        }

        /// <summary>Makes a call that stores some other value, which the game must then have.</summary>
        private void Replace(DirectCall call)
        {
            using Gate.Pass pass = Enter();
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

        private Task<T> Queue<T>(Request.Call call, Func<KeepsakeException?, T> then, Action<IntPtr>? read = null) =>
            saves.Gate.Queue(call, (_, failure) =>
            {
                Refresh();
                return then(failure);
            }, read);

        private Task<bool> Write(Request.Call call) => Queue(call, failure =>
        {
            saves.Notices.Fail(failure);
            return failure == null ? true : throw failure;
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

        internal void LoadFirstAsync() => FirstLoad = QueueLoad(failure =>
        {
            EndFirstLoad(failure);
            return this;
        });
    }
}
