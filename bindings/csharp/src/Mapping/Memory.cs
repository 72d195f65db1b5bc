using System;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Keepsake.Mapping
{
    /// <summary>Items in pinned memory, a fixed number of bytes apart.</summary>
    internal readonly unsafe struct Run
    {
        public Run(byte* first, int stride, int count)
        {
            First = first;
            Stride = stride;
            Count = count;
        }

        public byte* First { get; }

        public int Stride { get; }

        public int Count { get; }

        public byte* this[int index] => First + (long)index * Stride;

        /// <summary>One field of each item.</summary>
        public Run Field(int offset) => new Run(First + offset, Stride, Count);
    }

    /// <summary>Memory for the length of a call, which the collector need not see.</summary>
    internal readonly unsafe struct Scratch : IDisposable
    {
        public Scratch(long size) => Start = (byte*)Marshal.AllocHGlobal(new IntPtr(size + 1));

        public byte* Start { get; }

        public void Dispose() => Marshal.FreeHGlobal((IntPtr)Start);
    }

    /// <summary>
    /// Reaches the bytes of an object. Reflection would box every field that it read, and .NET Standard
    /// has no Unsafe class. Only plain fields are touched in this way, so the collector sees no change.
    /// <para>
    /// References may overlap one another (ECMA-335, II.10.7), and a <c>ref</c> into an object is one that
    /// the collector tracks. It becomes a pointer only in a <c>fixed</c>. Offsets and sizes are measured, so
    /// all that is assumed is that every object's fields begin at the same place.
    /// </para>
    /// </summary>
    internal static unsafe class Memory
    {
        /// <summary>The first byte of an object's fields, or of a boxed value. Fixing it pins the object.</summary>
        [MethodImpl(MethodImplOptions.NoInlining)] // So that no optimiser reasons from the false type.
        public static ref byte Of(object target) => ref new View { Target = target }.Fields!.First;

        /// <summary>The elements of an array that is pinned.</summary>
        public static byte* FirstOf(Array array) => (byte*)Marshal.UnsafeAddrOfPinnedArrayElement(array, 0);

        /// <summary>The size of a value type in an array, which need not be its marshalled size.</summary>
        public static int SizeOf(Type type)
        {
            var pair = Array.CreateInstance(type, 2);
            fixed (byte* pin = &Of(pair))
                return (int)((byte*)Marshal.UnsafeAddrOfPinnedArrayElement(pair, 1) - FirstOf(pair));
        }

        /// <summary>Where the runtime has put a plain field: it is set in a blank object, and looked for.</summary>
        public static int OffsetOf(Type owner, FieldInfo field, object marker)
        {
            object blank = RuntimeHelpers.GetUninitializedObject(owner);
#pragma warning disable CA1816 // It was never constructed, so the game's finalizer must not see it.
            GC.SuppressFinalize(blank);
#pragma warning restore CA1816
            field.SetValue(blank, marker);
            return LeadingZeros(blank) - LeadingZeros(marker);
        }

        private static int LeadingZeros(object target)
        {
            int count = 0;
            fixed (byte* bytes = &Of(target))
            {
                while (bytes[count] == 0)
                    count++;
            }
            return count;
        }

        [StructLayout(LayoutKind.Explicit)]
        private struct View
        {
            [FieldOffset(0)]
            public object Target;

            [FieldOffset(0)]
            public Bytes Fields;
        }

        private sealed class Bytes
        {
            public byte First;
        }
    }
}
