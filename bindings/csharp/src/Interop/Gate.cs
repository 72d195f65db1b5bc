using System;
using System.Diagnostics;
using System.Threading;
using System.Threading.Tasks;
using static Keepsake.Interop.Native;

namespace Keepsake.Interop
{
    /// <summary>
    /// Lets one thread at a time use a context, and polls it.
    /// <para>
    /// A poll counts as a call on every slot, so each call is made inside this lock. The polling is done
    /// by a thread of our own, so a task completes though the game never polls, or blocks on that task,
    /// or has starved the thread pool. That thread holds the lock only to deliver what is ready.
    /// </para>
    /// </summary>
    internal sealed class Gate : IDisposable
    {
        private const int PollMilliseconds = 1;

        private readonly object mutex = new();
        private readonly Notices notices;
        private Thread? poller;
        private int pending;

        public Gate(ContextHandle context, Notices notices)
        {
            Context = context;
            this.notices = notices;
        }

        public ContextHandle Context { get; }

        /// <summary>Takes the lock, until the result is disposed of.</summary>
        public Pass Enter(bool evenIfClosed = false)
        {
            // The holder of the lock may be waiting for the very function that has called us.
            if (Callbacks.IsInGameCode)
                throw new KeepsakeException(Status.Misuse, "saves cannot be used during a load, migration or merge");
            Monitor.Enter(mutex);
            if (evenIfClosed || !Context.IsClosed)
                return new Pass(mutex);
            Monitor.Exit(mutex);
            throw new ObjectDisposedException(nameof(Saves));
        }

        /// <summary>Queues work, inside the gate. What <paramref name="deliver"/> returns or throws is its result.</summary>
        public Task<T> Queue<T>(
            Request.Call call, Func<IntPtr, KeepsakeException?, T> deliver, Action<IntPtr>? read = null)
        {
            TaskCompletionSource<T> promise = Request.NewPromise<T>();
            T result = default!;
            IntPtr error = default, user = Callbacks.User(new Request
            {
                Read = read,
                Deliver = (value, failure) => result = deliver(value, failure),
                End = thrown =>
                {
                    pending--;
                    _ = thrown == null ? promise.TrySetResult(result) : promise.TrySetException(thrown);
                },
            });
            Status status = Status.Misuse;
            try
            {
                status = call(Callbacks.Done, user, ref error);
            }
            finally
            {
                if (status != Status.Ok)
                    Callbacks.Free(user);
            }
            Errors.Check(status, error);
            if (pending++ == 0)
                WakePoller();
            return promise.Task;
        }

        /// <summary>Delivers every result, inside the gate. Returns why not all is saved, or null.</summary>
        public KeepsakeException? Flush(int milliseconds = WaitForever)
        {
            var clock = Stopwatch.StartNew();
            int Left() => milliseconds < 0 ? WaitForever : (int)Math.Max(0, milliseconds - clock.ElapsedMilliseconds);

            // What these return has gone to a task. Whether they or the poller deliver it is chance.
            while (pending > 0 && Left() != 0)
                _ = FlushOnce(Left());
            return FlushOnce(0);
        }

        /// <summary>A flush from outside the gate, which gives up on the lock as it does on the writer.</summary>
        public void TryFlush(int milliseconds)
        {
            if (!Monitor.TryEnter(mutex, milliseconds))
                return;
            using var pass = new Pass(mutex);
            if (!Context.IsClosed)
                Flush(milliseconds);
        }

        /// <summary>Ends the context, inside the gate, once its slots are closed.</summary>
        public void Dispose()
        {
            Context.Dispose();
            Monitor.PulseAll(mutex);
        }

        private KeepsakeException? FlushOnce(int milliseconds)
        {
            IntPtr error = default;
            return Errors.Take(ks_context_flush(Context, milliseconds, ref error), error);
        }

        private void WakePoller()
        {
            Monitor.PulseAll(mutex);
            if (poller != null)
                return;
            poller = new Thread(Poll) { Name = "Keepsake results", IsBackground = true };
            poller.Start();
        }

        private void Poll()
        {
            lock (mutex)
            {
                while (!Context.IsClosed)
                {
                    IntPtr error = default;
                    notices.Fail(Errors.Take(ks_context_poll(Context, ref error), error));
                    Monitor.Wait(mutex, pending > 0 ? PollMilliseconds : Timeout.Infinite);
                }
            }
        }

        public readonly struct Pass : IDisposable
        {
            private readonly object mutex;

            public Pass(object mutex) => this.mutex = mutex;

            public void Dispose() => Monitor.Exit(mutex);
        }
    }
}
