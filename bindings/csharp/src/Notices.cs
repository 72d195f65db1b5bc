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
        private readonly SynchronizationContext? game = SynchronizationContext.Current;
        private readonly ConcurrentQueue<Action> waiting = new();
        private readonly object raising = new();

        /// <summary>Takes what no handler does. Unity's package points it at the engine's console.</summary>
        public static Action<string, bool> Log { get; set; } = (text, _) => Console.Error.WriteLine(text);

        public event Action<KeepsakeException>? Failed;

        public event Action<string>? Warned;

        public void Fail(KeepsakeException? failure)
        {
            if (failure != null)
                Add(() => (Failed ?? (_ => Log("Keepsake: " + failure.Message, true)))(failure));
        }

        public void Warn(string warning) =>
            Add(() => (Warned ?? (_ => Log("Keepsake: " + warning, false)))(warning));

        /// <summary>Raises all that waits, on this thread. A game that is quitting runs nothing posted.</summary>
        public void Raise()
        {
            lock (raising)
            {
                while (waiting.TryDequeue(out Action notice))
                {
                    try
                    {
                        notice();
                    }
                    catch (Exception thrown)
                    {
                        Log("Keepsake: a handler threw " + thrown, true);
                    }
                }
            }
        }

        private void Add(Action notice)
        {
            waiting.Enqueue(notice);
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
            ThreadPool.QueueUserWorkItem(_ => Raise());
        }
    }
}
