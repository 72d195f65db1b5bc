using System.Runtime.CompilerServices;

namespace Keepsake.Mapping
{
    /// <summary>
    /// What a load found and the game's types have no place for. It is kept beside the loaded objects, for
    /// as long as they live, so it follows them into any list or slot.
    /// </summary>
    internal static class UnknownMembers
    {
        private static readonly ConditionalWeakTable<object, SaveValue> members = new();
        private static readonly ConditionalWeakTable<object, SaveValue> origins = new();

        // Most games never meet one, and are spared a look-up for each object.
        private static volatile bool any;

        /// <summary>
        /// An object of the members that <paramref name="owner"/> was loaded without. For a dictionary, it is
        /// what the save had at <see cref="Values.Removed"/>.
        /// </summary>
        public static SaveValue? Of(object owner) =>
            any && members.TryGetValue(owner, out SaveValue rest) ? rest : null;

        public static void Set(object owner, SaveValue rest)
        {
            any = true;
            members.Add(owner, rest);
        }

        /// <summary>
        /// The save that <paramref name="root"/> was loaded from. A struct has no identity, so the library
        /// finds its unknown members there.
        /// </summary>
        public static SaveValue? OriginOf(object root) =>
            origins.TryGetValue(root, out SaveValue origin) ? origin : null;

        public static void SetOrigin(object root, SaveValue origin) => origins.AddOrUpdate(root, origin);
    }
}
