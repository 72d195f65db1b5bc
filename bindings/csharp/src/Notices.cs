using System;
using System.Collections.Concurrent;
using System.Threading;

namespace Keepsake
{
    /// <summary>
    /// Failures and warnings on their way to the game. They arise inside the gate, where a handler could
    /// not wait for a save, so they are raised later, and on the game's thread if it has a context.
    /// </summary>
    internal sealed class Notices
    {
        // Handlers run one at a time. But one may never return, as when it calls Environment.Exit().
        private const int MillisecondsForAHandler = 500, MillisecondsAtExit = 2000;

        private readonly SynchronizationContext? game = SynchronizationContext.Current;
        private readonly ConcurrentQueue<Action> waiting = new();
        private readonly object raising = new();
        private int handlersRunning;

        /// <summary>Takes what no handler does. Unity's package points it at the engine's console.</summary>
        public static Action<string, bool> Log { get; set; } = (text, _) => Console.Error.WriteLine(text);

        public event Action<KeepsakeException>? Failed;

        public event Action<string>? Warned;

        public void Fail(KeepsakeException? failure)
        {
            if (failure != null)
                Add(() => Failed, failure, failure.Message, isFailure: true);
        }

        public void Warn(string warning) => Add(() => Warned, warning, warning, isFailure: false);

        /// <summary>Raises all that waits, now. A game that is quitting runs nothing posted.</summary>
        public void Raise()
        {
            if (!Lifetime.IsExiting || Monitor.IsEntered(raising))
            {
                Raise(MillisecondsForAHandler);
                return;
            }
            // On the thread that is ending the process, Environment.Exit() would wait for itself.
            var other = new Thread(() => Raise(MillisecondsForAHandler)) { IsBackground = true };
            other.Start();
            other.Join(MillisecondsAtExit);
        }

        private void Raise(int milliseconds)
        {
            bool hasTurn = Monitor.TryEnter(raising, milliseconds);
            try
            {
                while (waiting.TryDequeue(out Action notice))
                    notice();
            }
            finally
            {
                if (hasTurn)
                    Monitor.Exit(raising);
            }
        }

        private void Add<T>(Func<Action<T>?> handlers, T notice, string text, bool isFailure)
        {
            // A save that is made while quitting fails inside its call, so a handler that retries would never end.
            bool isOnlyLogged = Lifetime.IsQuitting && Volatile.Read(ref handlersRunning) > 0;
            waiting.Enqueue(() =>
            {
                if (!isOnlyLogged && handlers() is Action<T> handler)
                    Run(handler, notice);
                else
                    Log("Keepsake: " + text, isFailure);
            });
            try
            {
                if (game != null)
                {
                    game.Post(_ => Raise(), null);
                    return;
                }
            }
            catch (InvalidOperationException)
            {
                // The game's loop has ended.
            }
            ThreadPool.QueueUserWorkItem(_ => Raise(Timeout.Infinite));
        }

        private void Run<T>(Action<T> handler, T notice)
        {
            Interlocked.Increment(ref handlersRunning);
            try
            {
                handler(notice);
            }
            catch (Exception thrown)
            {
                Log("Keepsake: a handler threw " + thrown, true);
            }
            finally
            {
                Interlocked.Decrement(ref handlersRunning);
            }
        }
    }
}
