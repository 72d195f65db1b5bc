using System;
using Keepsake.Interop;
using static Keepsake.Interop.Native;

namespace Keepsake.Mapping
{
    /// <summary>The tagged form that the bindings share: an object of one member, whose key is the tag.</summary>
    internal static unsafe class Tags
    {
        public const string Map = "$map";
        public const string Vector2 = "$vector2";
        public const string Vector3 = "$vector3";
        public const string Vector4 = "$vector4";
        public const string Quaternion = "$quaternion";
        public const string Color = "$color";

        private static readonly string[] all = { Map, Vector2, Vector3, Vector4, Quaternion, Color };

        /// <summary>The tag of a value; null if it has none.</summary>
        public static string? Of(IntPtr value)
        {
            if (ks_value_kind(value) != Kind.Object || ks_value_count(value) != 1)
                return null;
            NativeSpan key = ks_value_span(ks_object_key(value, 0));
            if (key.Size == 0 || key.Data[0] != '$')
                return null;
            string text = key.ToString();
            return Array.IndexOf(all, text) >= 0 ? text : null;
        }

        /// <summary>Whether a game's key, alone in its object, is stored with one more <c>$</c>.</summary>
        public static bool IsEscaped(string key) =>
            key.StartsWith('$') && Array.IndexOf(all, "$" + key.TrimStart('$')) >= 0;
    }
}
