using System;
using System.Collections.Generic;
using System.Linq;

namespace Keepsake
{
    /// <summary>
    /// Holds every <see cref="Saves"/> that is open, so that none is opened twice or collected with work
    /// under way, and finishes that work when the program or its scripts end.
    /// </summary>
    internal static class Lifetime
    {
        // Another thread may be stuck inside the gate, and a crash must not become a hang.
        private const int MillisecondsAfterCrash = 10_000;

        private static readonly Dictionary<string, Saves> open = new();
        private static volatile bool isQuitting, isExiting;

        static Lifetime()
        {
            AppDomain domain = AppDomain.CurrentDomain;
            domain.ProcessExit += (_, _) =>
            {
                isExiting = true;
                Quit();
            };
            domain.DomainUnload += (_, _) => CloseAll();
            domain.UnhandledException += (_, _) => TryFlushAll();
#if !UNITY_5_3_OR_NEWER
            // Mono would take over the terminal for this event, and Unity's process is not the game's to hook.
            if (Type.GetType("Mono.Runtime") == null)
                FlushAtCtrlC();
#endif
        }

        /// <summary>Whether nothing will flush again, so that a request must finish before it returns.</summary>
        public static bool IsQuitting => isQuitting;

        /// <summary>Whether the runtime itself is ending, and not only Unity's play.</summary>
        public static bool IsExiting => isExiting;

        /// <param name="identity">The same for any two that would use the same saves.</param>
        /// <param name="make">Opens the context.</param>
        public static Saves Open(string identity, Func<Saves> make)
        {
            lock (open)
            {
                if (open.ContainsKey(identity))
                {
                    throw new KeepsakeException(Status.Misuse,
                        "these saves are open already: keep the one Saves for the whole game, or dispose of it");
                }
                return open[identity] = make();
            }
        }

        public static void Forget(Saves saves)
        {
            lock (open)
            {
                if (open.FirstOrDefault(entry => entry.Value == saves).Key is string identity)
                    open.Remove(identity);
            }
        }

        /// <summary>They stay open, since the game's own handlers may yet run, and save.</summary>
        public static void Quit()
        {
            isQuitting = true;
            Array.ForEach(All(), saves => saves.Finish(reports: true));
        }

        /// <summary>Before a script reload: the writer's thread must not outlive the code that it calls.</summary>
        public static void CloseAll()
        {
            Array.ForEach(All(), saves => saves.Dispose());
            isQuitting = false;
        }

        /// <summary>This is not quitting, since the game's own handler may cancel it.</summary>
        private static void FlushAtCtrlC()
        {
            try
            {
                Console.CancelKeyPress += (_, _) => TryFlushAll();
            }
            catch (PlatformNotSupportedException)
            {
                // It has no console.
            }
        }

        private static void TryFlushAll() => Array.ForEach(All(), saves =>
        {
            saves.Gate.TryFlush(MillisecondsAfterCrash);
            saves.Notices.Raise();
        });

        private static Saves[] All()
        {
            lock (open)
                return open.Values.ToArray();
        }
    }
}
