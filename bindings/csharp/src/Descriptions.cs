using System;
using Keepsake.Interop;

namespace Keepsake
{
    /// <summary>Where a slot's value came from.</summary>
    public enum SlotState
    {
        /// <summary>Only in a listing: the save's header was read, and no more.</summary>
        Unloaded = 0,
        /// <summary>There is no save, so the value is the default.</summary>
        Missing = 1,
        /// <summary>The value is the stored save.</summary>
        Loaded = 2,
        /// <summary>The save is damaged or gone, and the value is its newest backup that loads.</summary>
        Recovered = 3,
        /// <summary>The save does not load. It is left as it is, and the slot refuses to overwrite it.</summary>
        Refused = 4,
    }

    /// <summary>How another version of a save stands to the stored one.</summary>
    public enum Lineage
    {
        /// <summary>It cannot be told.</summary>
        Unknown,
        /// <summary>They are the same write.</summary>
        Same,
        /// <summary>The other version has all of the stored save, and more.</summary>
        Ahead,
        /// <summary>The other version has nothing that the stored save lacks.</summary>
        Behind,
        /// <summary>Each has progress of its own.</summary>
        Diverged,
    }

    /// <summary>What becomes of a conflict. Whatever loses is pinned in history.</summary>
    public enum Choice
    {
        /// <summary>Keep the stored save.</summary>
        Keep = 1,
        /// <summary>Take the other version.</summary>
        Take = 2,
        /// <summary>Merge the two, by the manifest's rules where both changed one place.</summary>
        Merge = 3,
    }

    /// <summary>What a menu shows of one version of a save.</summary>
    public abstract class SaveDescription
    {
        private const long LatestTime = 253402300799999;

        // Another program may have written the save, so a member of the wrong kind counts as absent.
        private protected SaveDescription(SaveValue meta)
        {
            Summary = meta.Get("/summary", SaveValue.Empty);
            if (Try<long?>(meta, "/time") is long time && time >= 0 && time <= LatestTime)
                Time = DateTimeOffset.FromUnixTimeMilliseconds(time);
        }

        /// <summary>When it was saved, if its format says.</summary>
        public DateTimeOffset? Time { get; }

        /// <summary>The summary that it was saved with; empty if there was none.</summary>
        public SaveValue Summary { get; }

        /// <summary>The summary's <c>title</c>, if it has one.</summary>
        public string? Title => Try<string>(Summary, "/title");

        /// <summary>A new copy of the summary's <c>thumbnail</c>, such as a PNG file, if it has one.</summary>
        public byte[]? GetThumbnail() => Try<byte[]>(Summary, "/thumbnail");

        private protected static KeepsakeException? ProblemOf(SaveValue row)
        {
            if (!row.Has("/problem/status"))
                return null;
            string name = row.Get<string>("/problem/status");
            Status status = Status.Unsupported;
            while (status > Status.Missing && Errors.NameOf(status) != name)
                status--;
            return new KeepsakeException(status, row.Get<string>("/problem/message"))
            {
                Reason = Try<string>(row, "/problem/reason"),
            };
        }

        private static T? Try<T>(SaveValue value, string place)
        {
            try
            {
                return value.Get<T?>(place, default);
            }
            catch (KeepsakeException)
            {
                return default;
            }
        }
    }

    /// <summary>A save in a listing.</summary>
    public sealed class SaveInfo : SaveDescription
    {
        internal SaveInfo(SaveValue row) : base(row.Get("/meta", SaveValue.Empty))
        {
            Slot = row.Get<string>("/slot");
            State = Enum.Parse<SlotState>(row.Get<string>("/state"), ignoreCase: true);
            Problem = ProblemOf(row);
        }

        /// <summary>The name of its slot.</summary>
        public string Slot { get; }

        /// <summary>What a load of it was found to give.</summary>
        public SlotState State { get; }

        /// <summary>Why it is refused, or what it was recovered from; otherwise null.</summary>
        public KeepsakeException? Problem { get; }
    }

    /// <summary>
    /// Another version of a save. It is a copy that a sync client left beside the save, or a rollback: this
    /// machine's last write, which the stored save lacks.
    /// </summary>
    public sealed class Conflict : SaveDescription
    {
        internal Conflict(SaveValue row) : base(row.Get("/meta", SaveValue.Empty))
        {
            Slot = row.Get<string>("/slot");
            File = row.Get<string?>("/file", null);
            Lineage = Enum.Parse<Lineage>(row.Get("/lineage", "unknown"), ignoreCase: true);
            Problem = ProblemOf(row);
        }

        /// <summary>The name of its slot.</summary>
        public string Slot { get; }

        /// <summary>The name of the copy; null for a rollback.</summary>
        public string? File { get; }

        /// <summary>How it stands to the stored save.</summary>
        public Lineage Lineage { get; }

        /// <summary>Why it does not load; null if it does.</summary>
        public KeepsakeException? Problem { get; }
    }

    /// <summary>An earlier save: a backup, or one that is pinned, and so kept for good.</summary>
    public sealed class HistoryEntry : SaveDescription
    {
        internal HistoryEntry(SaveValue row) : base(row)
        {
            Name = row.Get<string>("/entry");
            Cause = row.Get<string>("/cause");
            IsPinned = row.Get<bool>("/pinned");
            Label = row.Get<string?>("/label", null);
        }

        /// <summary>Its name in the slot's history, such as <c>000002-save</c>.</summary>
        public string Name { get; }

        /// <summary>Why it was kept, such as <c>save</c>, <c>reset</c> or <c>conflict</c>.</summary>
        public string Cause { get; }

        /// <summary>Whether later saves leave it in place.</summary>
        public bool IsPinned { get; }

        /// <summary>What <see cref="Slot.PinAsync"/> was given, if anything.</summary>
        public string? Label { get; }
    }
}
