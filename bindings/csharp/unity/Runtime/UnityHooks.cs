using UnityEngine;

namespace Keepsake
{
    /// <summary>Ties the saves to Unity's console, and to the start and end of play.</summary>
    internal static class UnityHooks
    {
        [RuntimeInitializeOnLoadMethod(RuntimeInitializeLoadType.SubsystemRegistration)]
        private static void Start()
        {
            Notices.Log = Log;

            // The editor can enter play mode without reloading scripts, so the last play's may be open.
            Lifetime.CloseAll();
            Application.quitting -= Lifetime.Quit;
            Application.quitting += Lifetime.Quit;
        }

        private static void Log(string text, bool isFailure)
        {
            if (isFailure)
                Debug.LogError(text);
            else
                Debug.LogWarning(text);
        }
    }
}
