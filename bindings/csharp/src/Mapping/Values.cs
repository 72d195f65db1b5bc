using System;
using System.Runtime.InteropServices;
using Keepsake.Interop;
using static Keepsake.Interop.Native;

namespace Keepsake.Mapping
{
    /// <summary>Small readers and makers of a ks_value. What is made is a new reference.</summary>
    internal static unsafe class Values
    {
        /// <summary>As in the C API, a shorter array is not worth packing.</summary>
        public const int FewestPacked = 16;

        /// <summary>The member that the rules add to the top of a save.</summary>
        public const string Version = "/$version";

        /// <summary>Where a save from Lua or Godot lists the defaults that the game has removed.</summary>
        public const string Removed = "/$removed";

        private const int FieldSizeAtMost = 256;

        private static readonly SaveValue inheriting = MakeInheriting();

        public static IntPtr Made(IntPtr value) =>
            value != IntPtr.Zero ? value : throw new KeepsakeException(Status.NoMemory, "out of memory");

        public static int Count(IntPtr container) => checked((int)ks_value_count(container));

        public static string Text(IntPtr value) => ks_value_span(value).ToString();

        public static bool IsNull(IntPtr value) => ks_value_kind(value) == Kind.Null;

        /// <summary>Lua cannot tell an empty array from an empty object, so either stands for the other.</summary>
        public static bool IsContainer(IntPtr value, Kind wanted)
        {
            Kind kind = ks_value_kind(value);
            return kind == wanted || ((kind == Kind.Array || kind == Kind.Object) && Count(value) == 0);
        }

        public static IntPtr NewText(byte[] utf8)
        {
            fixed (byte* start = utf8)
                return Made(ks_value_new_text_span(new NativeSpan(start, utf8.Length)));
        }

        /// <summary>Text that is made once, to be the key of many objects.</summary>
        public static SaveValue Key(string text) => new SaveValue(NewText(Utf8.GetBytes(text)));

        /// <summary>An object of one member. It consumes <paramref name="item"/>.</summary>
        public static IntPtr NewPair(SaveValue key, IntPtr item)
        {
            IntPtr* pair = stackalloc IntPtr[] { key.Retain(), item };
            return Made(ks_value_new_pairs(pair, 1));
        }

        public static SaveValue ObjectOfText(string key, byte[] utf8) =>
            new SaveValue(NewPair(Key(key), NewText(utf8)));

        public static IntPtr NewPacked(Packed packed)
        {
            IntPtr error = default;
            Errors.Check(ks_value_from_packed(&packed, out IntPtr array, ref error), error);
            return array;
        }

        /// <summary>Packed records or rows. It consumes <paramref name="inner"/>.</summary>
        public static IntPtr NewPacked(PackedType type, int count, int size, IntPtr inner)
        {
            try
            {
                return NewPacked(new Packed { Type = type, Count = count, Size = size, Inner = inner });
            }
            finally
            {
                ks_value_release(inner);
            }
        }

        /// <summary>The object of columns of packed records; zero for any other value.</summary>
        public static IntPtr Columns(IntPtr array)
        {
            Packed* packed = ks_value_packed(array);
            return packed != null && packed->Type == PackedType.Struct ? packed->Inner : IntPtr.Zero;
        }

        /// <summary>
        /// An empty object that counts as a C struct's. A commit gives it those members of its counterpart
        /// in the last save that it lacks.
        /// </summary>
        public static IntPtr NewInheriting() => inheriting.Retain();

        public static SaveValue? RemovedOf(IntPtr save) =>
            SaveValue.ShareOrNull(ks_value_get(save, Native.Text(Removed)));

        /// <summary>A save without one of the members that Keepsake adds to its top.</summary>
        public static IntPtr Without(IntPtr save, string place)
        {
            IntPtr value = ks_value_retain(save), error = default;
            if (ks_value_kind(save) != Kind.Object)
                return value;
            Status status = ks_value_unset(ref value, Native.Text(place), ref error);
            KeepsakeException? failure = Errors.Take(status, error);
            if (failure == null || status == Status.Missing)
                return value;
            ks_value_release(value);
            throw failure;
        }

        /// <summary>A value in a few words, for a message.</summary>
        public static string Describe(IntPtr value)
        {
            Kind kind = ks_value_kind(value);
            if (kind == Kind.Object && Tags.Of(value) is string tag)
                return "a " + tag;
            if (kind == Kind.Array || kind == Kind.Object)
                return kind == Kind.Array ? $"an array of {Count(value)}" : "an object";
            string? json = ks_value_span(value).Size < 100 ? SaveValue.Share(value).ToString() : null;
            return json == null || json[0] == '<' ? Marshal.PtrToStringUTF8(ks_kind_name(kind)) : json;
        }

        private static SaveValue MakeInheriting()
        {
            // A ks_field of zeros ends a layout's fields, so this layout has none.
            byte* zeros = stackalloc byte[FieldSizeAtMost];
            new Span<byte>(zeros, FieldSizeAtMost).Clear();
            var layout = new Layout { StructSize = 1, Fields = zeros };
            IntPtr error = default;
            Errors.Check(ks_value_from_struct(&layout, zeros, out IntPtr value, ref error), error);
            return new SaveValue(value);
        }
    }
}
