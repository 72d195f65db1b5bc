using System;
using System.Reflection;
using System.Text;
using Keepsake.Mapping;

namespace Keepsake
{
    /// <summary>Why a call failed. The numbers are those of the C API.</summary>
    public enum Status
    {
        /// <summary>No failure. An exception never has this status.</summary>
        Ok = 0,
        /// <summary>There is no such save, history entry or place in a value.</summary>
        Missing = 1,
        /// <summary>The bytes are not what was written.</summary>
        Damaged = 2,
        /// <summary>The save is from a later version of the game.</summary>
        TooNew = 3,
        /// <summary>The save belongs to another format, game or key.</summary>
        Foreign = 4,
        /// <summary>A value is intact, but breaks a rule or does not fit the game's type.</summary>
        Invalid = 5,
        /// <summary>A size, depth or count is past its limit.</summary>
        TooLarge = 6,
        /// <summary>Storage could not be reached, read or written. It is unchanged.</summary>
        Unavailable = 7,
        /// <summary>Storage has no room. It is unchanged.</summary>
        Full = 8,
        /// <summary>A time limit passed, or the slot is still loading.</summary>
        Busy = 9,
        /// <summary>Something else changed the save since the slot saw it, or a merge is unsettled.</summary>
        Conflict = 10,
        /// <summary>The stored save does not load, so it may not be overwritten.</summary>
        Protected = 11,
        /// <summary>The save was replaced, but might not survive a power cut.</summary>
        Unsynced = 12,
        /// <summary>Storage holds the old save or the new one; which is unknown.</summary>
        Uncertain = 13,
        /// <summary>An allocation failed.</summary>
        NoMemory = 14,
        /// <summary>The manifest, or a plugin that it names, is wrong or missing.</summary>
        Config = 15,
        /// <summary>The call itself is wrong: an argument, or where it was made.</summary>
        Misuse = 16,
        /// <summary>This platform, store or plugin lacks what was asked for.</summary>
        Unsupported = 17,
    }

    /// <summary>A failure of Keepsake's. The message names the slot, the place and the cause.</summary>
    public sealed class KeepsakeException : Exception
    {
        /// <summary>Makes a failure for one of the game's own functions to throw.</summary>
        /// <param name="status">Any but <see cref="Status.Ok"/>.</param>
        /// <param name="message">What went wrong.</param>
        /// <param name="innerException">Its cause, if that was an exception.</param>
        public KeepsakeException(Status status, string message, Exception? innerException = null)
            : base(message, innerException)
        {
            Status = status != Status.Ok ? status : throw new ArgumentOutOfRangeException(nameof(status));
        }

        /// <summary>What kind of failure it is.</summary>
        public Status Status { get; }

        /// <summary>The save format's own word for the failure, if it has one.</summary>
        public string? Reason { get; internal set; }

        /// <summary>
        /// Data to act on, if there is any, such as the <c>unsettled</c> places of a merge. If one of the
        /// game's constructors or accessors threw, <c>/exception</c> has its text and stack trace.
        /// </summary>
        public SaveValue? Detail { get; internal set; }

        /// <summary>A failure of a conversion, named for its slot as the library's own are.</summary>
        internal static KeepsakeException InSlot(string name, Exception thrown)
        {
            KeepsakeException failure = From(thrown, "");
            // A place that the value lacks must not pass for a slot with no save.
            Status status = failure.Status == Status.Missing ? Status.Invalid : failure.Status;
            return new KeepsakeException(status, $"slot \"{name}\": {failure.Message}", failure.InnerException)
            {
                Detail = failure.Detail,
            };
        }

        /// <summary>What the game's own code threw, as a failure of ours.</summary>
        internal static KeepsakeException From(Exception thrown, string place)
        {
            if (thrown is TargetInvocationException { InnerException: Exception inner })
                thrown = inner;
            if (thrown is KeepsakeException failure)
                return failure;
            Status status = thrown is OutOfMemoryException ? Status.NoMemory : Status.Invalid;
            return new KeepsakeException(status, $"{place}{thrown.GetType().Name}: {thrown.Message}", thrown)
            {
                Detail = Values.ObjectOfText("exception", Encoding.UTF8.GetBytes(thrown.ToString())),
            };
        }
    }
}
