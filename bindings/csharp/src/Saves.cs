using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;
using Keepsake.Interop;
using static Keepsake.Interop.Native;

namespace Keepsake
{
    /// <summary>
    /// A game's saves. Open them once, and keep them for the whole game. Any thread may call any method.
    /// <para>
    /// A method whose name ends in Async works in the background. Its task completes with no polling,
    /// and may be blocked on. A wrong argument, or a value that cannot be saved, throws at the call.
    /// Failures are <see cref="KeepsakeException"/>s.
    /// </para>
    /// </summary>
    public sealed partial class Saves : IDisposable
    {
        // A name has one of these for each account, say, that the game has opened it in.
        private readonly HashSet<Slot> openSlots = new();

        // The one that each name leads to now.
        private Dictionary<string, Slot> slots = new();

        private Saves(ContextHandle context) => Gate = new Gate(context, Notices);

        /// <summary>
        /// A background write has failed, whether or not its task is awaited; or a value was still unsaved
        /// at the end. With no handler, the message goes to standard error, or to Unity's console.
        /// </summary>
        /// <remarks>
        /// Handlers run in the SynchronizationContext that opened the saves, or else on the thread pool.
        /// <see cref="Flush"/> and <see cref="Dispose"/> run any that are due, on their own thread, and do not
        /// wait long for one that is running on another.
        /// </remarks>
        public event Action<KeepsakeException> Failed
        {
            add => Notices.Failed += value;
            remove => Notices.Failed -= value;
        }

        /// <summary>
        /// Something for the game's log, such as a rollback or a save that did not load. It is raised as
        /// <see cref="Failed"/> is.
        /// </summary>
        public event Action<string> Warned
        {
            add => Notices.Warned += value;
            remove => Notices.Warned -= value;
        }

        internal Gate Gate { get; }

        internal Notices Notices { get; } = new Notices();

        /// <summary>Opens a game's saves with no manifest. Every name is a slot, with three backups.</summary>
        /// <param name="title">The game's. It names the folder of the saves, so never change it.</param>
        /// <param name="userFolder">
        /// Where that folder goes, such as Unity's Application.persistentDataPath. By default it is the
        /// system's place for a user's data.
        /// </param>
        /// <exception cref="KeepsakeException">They are open already, or the title makes no name.</exception>
        public static unsafe Saves Open(string title, string? userFolder = null)
        {
            byte[] name = Text(title);
            if (Path.IsPathRooted(title))
                throw new KeepsakeException(Status.Misuse, $"\"{title}\" is a folder: give the game's title first");
            NativeBuffer manifest = default;
            IntPtr error = default;
            Status status = ks_starter_manifest(name, IntPtr.Zero, &manifest, ref error);
            string text = new NativeSpan(manifest.Data, manifest.Size).ToString();
            ks_buffer_free(&manifest);
            Errors.Check(status, error);
            return Open(null, text, userFolder, null);
        }

        /// <summary>Opens a game's saves as its manifest describes them. No save is read yet.</summary>
        /// <param name="path">The manifest's file; with <paramref name="read"/>, any name for it.</param>
        /// <param name="userFolder">The manifest's <c>${user_data}</c>, if not the system's.</param>
        /// <param name="read">
        /// Gives the bytes of the manifest, or of a file that it names, from the game's assets; or null if
        /// there is none. It runs inside this call, except for a name with a variable in it.
        /// </param>
        /// <exception cref="KeepsakeException">They are open already, or the manifest is wrong.</exception>
        public static Saves OpenManifest(string path, string? userFolder = null, Func<string, byte[]?>? read = null)
        {
            if (string.IsNullOrEmpty(path))
                throw new ArgumentException("The manifest needs a path.", nameof(path));
            return Open(read == null ? Path.GetFullPath(path) : path, null, userFolder, read);
        }

        /// <summary>
        /// The slot of this name, loaded. Asking again gives the same one, as it is. A save that does not load
        /// is no failure here: see <see cref="Keepsake.Slot.State"/>.
        /// </summary>
        /// <param name="name">1 to 64 of <c>a-z 0-9 _ -</c>.</param>
        /// <exception cref="KeepsakeException">There is no such slot, or it is open as another type.</exception>
        public Slot<T> Slot<T>(string name) where T : notnull
        {
            Task<Slot<T>> loading;
            using (Gate.Enter())
            {
                if (!slots.ContainsKey(name))
                    Add<T>(name).LoadFirst();
                loading = Find<T>(name).FirstLoad;
            }
            return loading.GetAwaiter().GetResult();
        }

        /// <summary><see cref="Slot{T}(string)"/>, loading in the background.</summary>
        public Task<Slot<T>> SlotAsync<T>(string name) where T : notnull => Ask(() =>
        {
            if (!slots.ContainsKey(name))
                Add<T>(name).LoadFirstAsync();
            return Find<T>(name).FirstLoad;
        });

        /// <summary>
        /// Gives the manifest something that only the running game knows, such as a key or its mods. Text
        /// is also the variable <c>${name}</c>, for slots that are opened from now on. An open slot stays with
        /// its save, and if its name now leads to another, <see cref="Slot{T}(string)"/> opens that.
        /// </summary>
        /// <param name="name">As the manifest has it.</param>
        /// <param name="value">Anything that can be saved. Null withdraws the name.</param>
        public void Provide(string name, object? value)
        {
            SaveValue? provided = value == null ? null : SaveValue.From(value);
            using Gate.Pass pass = Gate.Enter();
            IntPtr error = default;
            Errors.Check(
                ks_context_provide(Gate.Context, Text(name), provided?.Pointer ?? IntPtr.Zero, ref error), error);
            GC.KeepAlive(provided);
            slots = openSlots.Where(slot => slot.IsCurrent()).ToDictionary(slot => slot.Name);
        }

        /// <summary>Gives the manifest a migration or a merge function. Do so before opening a slot.</summary>
        /// <param name="name">As in the manifest's <c>{"call": NAME}</c>.</param>
        /// <param name="function">
        /// Returns the new value. It runs where the load or merge does, so for an Async method as a rule on
        /// Keepsake's thread, and may not use the saves. If it throws, the stored save is left as it is.
        /// </param>
        public void ProvideFunction(string name, Func<SaveValue, SaveValue> function)
        {
            byte[] text = Text(name);
            if (function == null)
                throw new ArgumentNullException(nameof(function));
            SaveValue Run(SaveValue value)
            {
                try
                {
                    return function(value);
                }
                catch (Exception thrown) when (thrown is not KeepsakeException)
                {
                    // Only its message reaches the slot's problem.
                    Notices.Warn($"the function \"{name}\" threw {thrown}");
                    throw;
                }
            }
            using Gate.Pass pass = Gate.Enter();
            IntPtr error = default, user = Callbacks.User(new Func<SaveValue, SaveValue>(Run));
            Status status = ks_context_provide_function(Gate.Context, text, Callbacks.Function, user, ref error);
            if (status != Status.Ok)
                Callbacks.Free(user);
            Errors.Check(status, error);
        }

        /// <summary>
        /// Waits for all background work. If it returns, every snapshot is saved. A value that could not be
        /// converted has none: its own call threw, and it does not count here.
        /// </summary>
        /// <param name="timeout">How long to wait; by default, for as long as it takes.</param>
        /// <exception cref="KeepsakeException">
        /// Why something is not saved; or <see cref="Status.Busy"/> if time ran out, and the work goes on.
        /// </exception>
        public void Flush(TimeSpan? timeout = null)
        {
            int milliseconds = timeout == null || timeout == Timeout.InfiniteTimeSpan
                ? WaitForever
                : (int)Math.Clamp(timeout.Value.TotalMilliseconds, 0, int.MaxValue);
            KeepsakeException? failure;
            using (Gate.Enter())
                failure = Gate.Flush(milliseconds);
            Notices.Raise();
            if (failure != null)
                throw failure;
        }

        /// <summary>
        /// Waits for all background work, and closes every slot. It saves nothing that was not asked for. A
        /// value that could not be stored is pinned in history if possible, and raises <see cref="Failed"/>.
        /// </summary>
        public void Dispose()
        {
            using (Gate.Enter(evenIfClosed: true))
            {
                Gate.Flush();
                foreach (Slot slot in openSlots.ToArray())
                    slot.Close();
                Gate.Dispose();
            }
            Lifetime.Forget(this);
            Notices.Raise();
        }

        /// <summary>A flush for a game that is quitting, with nobody to throw to. It pins what is unsaved.</summary>
        /// <param name="reports">Whether to raise <see cref="Failed"/> if anything is.</param>
        internal void Finish(bool reports)
        {
            using (Gate.Enter(evenIfClosed: true))
            {
                if (Gate.Flush() is KeepsakeException unsaved)
                {
                    PinUnsaved();
                    Notices.Fail(reports ? unsaved : null);
                }
            }
            Notices.Raise();
            using (Gate.Enter(evenIfClosed: true))
                Gate.Flush(); // A handler on another thread may still be saving.
        }

        /// <summary>Inside the gate. A failure here adds nothing to that of the save.</summary>
        internal void PinUnsaved()
        {
            IntPtr error = default;
            _ = Errors.Take(ks_context_pin_unsaved(Gate.Context, ref error), error);
        }

        /// <summary>Queues work inside the gate.</summary>
        internal Task<T> Ask<T>(Func<Task<T>> queue)
        {
            Task<T> task;
            using (Gate.Enter())
                task = queue();
            if (Lifetime.IsQuitting)
                Finish(reports: false);
            return task;
        }

        internal unsafe SlotHandle OpenHandle(string name)
        {
            var options = new SlotOptions { Size = (uint)sizeof(SlotOptions), Flags = SlotDeferred };
            IntPtr error = default;
            Errors.Check(ks_slot_open(Gate.Context, Text(name), &options, out IntPtr slot, ref error), error);
            return new SlotHandle(slot);
        }

        internal void Forget(Slot slot)
        {
            openSlots.Remove(slot);
            if (slots.GetValueOrDefault(slot.Name) == slot)
                slots.Remove(slot.Name);
        }

        private static unsafe Saves Open(string? path, string? text, string? userFolder, Func<string, byte[]?>? read)
        {
            string? folder = userFolder == null ? null : Path.GetFullPath(userFolder);
            byte[]? pathText = TextOrNull(path);
            return Lifetime.Open($"{path ?? text}\0{folder?.TrimEnd(Path.DirectorySeparatorChar)}", () =>
            {
                fixed (byte* manifestText = TextOrNull(text), folderText = TextOrNull(folder))
                {
                    var options = new ContextOptions
                    {
                        Size = (uint)sizeof(ContextOptions),
                        Flags = ContextGameThread, // See Gate.
                        ManifestText = manifestText,
                        UserFolder = folderText,
                        Read = read == null ? IntPtr.Zero : Callbacks.ReadFile,
                        ReadUser = read == null ? IntPtr.Zero : Callbacks.User(read),
                        Destroy = Callbacks.Destroy,
                    };
                    IntPtr error = default;
                    Status status = ks_context_open(pathText, &options, out IntPtr context, ref error);
                    if (status != Status.Ok && read != null)
                        Callbacks.Free(options.ReadUser);
                    Errors.Check(status, error);
                    return new Saves(new ContextHandle(context));
                }
            });
        }

        private Slot<T> Add<T>(string name) where T : notnull
        {
            var slot = new Slot<T>(this, name);
            slots.Add(name, slot);
            openSlots.Add(slot);
            return slot;
        }

        private Slot<T> Find<T>(string name) where T : notnull =>
            slots[name] as Slot<T> ?? throw new KeepsakeException(Status.Misuse,
                $"slot \"{name}\" is open already, as a {Mapping.Mappers.NameOf(slots[name].GetType())}");
    }
}
