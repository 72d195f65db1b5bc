using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Threading;
using System.Threading.Tasks;
using static Keepsake.Interop.Native;

namespace Keepsake.Interop
{
    /// <summary>A C call that queues work, and gives <paramref name="user"/> to <paramref name="done"/>.</summary>
    internal delegate Status Request(IntPtr done, IntPtr user, ref IntPtr error);

    /// <summary>
    /// Lets one thread at a time use a context, and polls it.
    /// <para>
    /// A poll counts as a call on every slot, so each call is made inside this lock. The polling is done
    /// by a thread of our own, so a task completes though the game never polls, or blocks on that task,
    /// or has starved the thread pool.
    /// </para>
    /// <para>
    /// The poller also runs the C# of a background load, so that the writer's thread stays native. Mono
    /// adopts a thread that enters it, and must then stop it at each collection, script reload and exit.
    /// </para>
    /// </summary>
    internal sealed class Gate : IDisposable
    {
        private const int PollMilliseconds = 1;

        private readonly object mutex = new();
        private readonly Notices notices;

        // The poller runs each outside the lock, and then what that returns inside it.
        private readonly Queue<Func<Action>> conversions = new();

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
            // This thread is inside a call on the context, or another is waiting for it.
            if (Callbacks.IsInGameCode)
                throw new KeepsakeException(Status.Misuse, "saves cannot be used during a load, migration or merge");
            Monitor.Enter(mutex);
            if (evenIfClosed || !Context.IsClosed)
                return new Pass(mutex);
            Monitor.Exit(mutex);
            throw new ObjectDisposedException(nameof(Saves));
        }

        /// <summary>Queues work, inside the gate.</summary>
        /// <param name="request">Asks for it.</param>
        /// <param name="deliver">Makes the task's result, or throws its failure. It may only read a slot.</param>
        public Task<T> Queue<T>(Request request, Func<IntPtr, KeepsakeException?, T> deliver)
        {
            TaskCompletionSource<T> promise = NewPromise<T>();
            Start(request, promise, (result, failure) => promise.SetResult(deliver(result, failure)));
            return promise.Task;
        }

        /// <summary>Queues work that leaves a save to be converted, which holds up no other call.</summary>
        /// <param name="request">Asks for it.</param>
        /// <param name="deliver">Returns the conversion. It may only read a slot.</param>
        /// <param name="finish">
        /// Is given what the conversion returned or threw, and makes the task's result. It runs inside the
        /// gate, and may make any call.
        /// </param>
        public Task<T> QueueLoad<T>(
            Request request, Func<KeepsakeException?, Func<object>> deliver, Func<object?, Exception?, T> finish)
        {
            TaskCompletionSource<T> promise = NewPromise<T>();
            Start(request, promise, (_, failure) =>
            {
                Func<object> convert = deliver(failure);
                conversions.Enqueue(() =>
                {
                    object? loaded = null;
                    Exception? thrown = Callbacks.RunGameCode(() => loaded = convert());
                    return () => Try(promise, () => promise.SetResult(finish(loaded, thrown)));
                });
                Monitor.PulseAll(mutex);
            });
            return promise.Task;
        }

        /// <summary>
        /// Delivers every result, inside the gate. Returns why not all is saved, or null. Other threads can
        /// get in while it waits for a conversion, and may even close the context.
        /// </summary>
        public KeepsakeException? Flush(int milliseconds = WaitForever)
        {
            var clock = Stopwatch.StartNew();
            int Left() =>
                milliseconds < 0 ? WaitForever : (int)Math.Max(0, milliseconds - clock.ElapsedMilliseconds);

            while ((pending > 0 || conversions.Count > 0) && Left() != 0)
            {
                if (pending > 0)
                    _ = FlushOnce(Left()); // Its failure has gone to a task, as it would have in a poll.
                else
                    Monitor.Wait(mutex, Left());
            }
            return Context.IsClosed ? null : FlushOnce(0);
        }

        /// <summary>A flush from outside the gate, which gives up on the lock as it does on the writer.</summary>
        public void TryFlush(int milliseconds)
        {
            if (!Monitor.TryEnter(mutex, milliseconds))
                return;
            using var pass = new Pass(mutex);
            Flush(milliseconds);
        }

        /// <summary>Ends the context, inside the gate, once its slots are closed.</summary>
        public void Dispose()
        {
            Context.Dispose();
            Monitor.PulseAll(mutex);
        }

        // A continuation that ran inside the library's callback could not save, and would stop the polls.
        private static TaskCompletionSource<T> NewPromise<T>() =>
            new TaskCompletionSource<T>(TaskCreationOptions.RunContinuationsAsynchronously);

        private static void Try<T>(TaskCompletionSource<T> promise, Action action)
        {
            try
            {
                action();
            }
            catch (Exception thrown)
            {
                promise.TrySetException(thrown);
            }
        }

        private void Start<T>(
            Request request, TaskCompletionSource<T> promise, Action<IntPtr, KeepsakeException?> deliver)
        {
            void Done(IntPtr result, IntPtr failure)
            {
                pending--;
                Try(promise, () => deliver(result, Errors.Copy(failure)));
            }
            IntPtr error = default, user = Callbacks.User(new Action<IntPtr, IntPtr>(Done));
            Status status = Status.Misuse;
            try
            {
                status = request(Callbacks.Done, user, ref error);
            }
            finally
            {
                if (status != Status.Ok)
                    Callbacks.Free(user);
            }
            Errors.Check(status, error);
            if (pending++ == 0)
                WakePoller();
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
            poller = new Thread(Poll) { Name = "Keepsake", IsBackground = true };
            poller.Start();
        }

        private void Poll()
        {
            while (PollForConversion() is Func<Action> convert)
            {
                Action finish = convert();
                lock (mutex)
                {
                    finish();
                    conversions.Dequeue();
                    Monitor.PulseAll(mutex);
                }
            }
        }

        /// <summary>Returns null once the context has ended.</summary>
        private Func<Action>? PollForConversion()
        {
            lock (mutex)
            {
                while (!Context.IsClosed)
                {
                    IntPtr error = default;
                    notices.Fail(Errors.Take(ks_context_poll(Context, ref error), error));
                    if (conversions.Count > 0)
                        return conversions.Peek();
                    Monitor.Wait(mutex, pending > 0 ? PollMilliseconds : Timeout.Infinite);
                }
                return null;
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
