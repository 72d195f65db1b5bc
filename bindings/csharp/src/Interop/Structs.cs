using System;
using System.Runtime.InteropServices;
using System.Text;

namespace Keepsake.Interop
{
    /// <summary>ks_kind.</summary>
    internal enum Kind : uint
    {
        None = 0,
        Null = 1 << 0,
        Bool = 1 << 1,
        I64 = 1 << 2,
        U64 = 1 << 3,
        F64 = 1 << 4,
        Text = 1 << 5,
        Bytes = 1 << 6,
        Array = 1 << 7,
        Object = 1 << 8,
    }

    /// <summary>ks_type.</summary>
    internal enum PackedType : uint
    {
        Bool = 1,
        Int = 2,
        UInt = 3,
        Float = 4,
        Struct = 6,
        Row = 7,
    }

    /// <summary>ks_span.</summary>
    [StructLayout(LayoutKind.Sequential)]
    internal readonly unsafe struct NativeSpan
    {
        public readonly byte* Data;
        public readonly nint Size;

        public NativeSpan(byte* data, nint size)
        {
            Data = data;
            Size = size;
        }

        public byte[] ToArray() => new Span<byte>(Data, checked((int)Size)).ToArray();

        public override string ToString() => Size == 0 ? "" : Encoding.UTF8.GetString(Data, checked((int)Size));
    }

    /// <summary>ks_buffer.</summary>
    [StructLayout(LayoutKind.Sequential)]
    internal unsafe struct NativeBuffer
    {
        public byte* Data;
        public nint Size;
        public nint Capacity;
        public byte Failed;
    }

    /// <summary>ks_packed.</summary>
    [StructLayout(LayoutKind.Sequential)]
    internal unsafe struct Packed
    {
        public PackedType Type;
        public nint Count;
        public nint Size;
        public byte* Data;
        public nint Stride;
        public IntPtr Inner;
    }

    /// <summary>ks_layout.</summary>
    [StructLayout(LayoutKind.Sequential)]
    internal unsafe struct Layout
    {
        public nint StructSize;
        public void* Fields;
        public void* Reserved;
    }

    /// <summary>ks_json_style.</summary>
    [StructLayout(LayoutKind.Sequential)]
    internal struct JsonStyle
    {
        public uint Size;
        public uint Flags;
        public uint Indent;
        public uint Order;
        public uint Numbers;
        public uint MaxDepth;
    }

    /// <summary>ks_context_options.</summary>
    [StructLayout(LayoutKind.Sequential)]
    internal unsafe struct ContextOptions
    {
        public uint Size;
        public uint Flags;
        public byte* ManifestText;
        public IntPtr Plugins;
        public byte* UserFolder;
        public IntPtr Read;
        public IntPtr ReadUser;
        public IntPtr Destroy;
    }

    /// <summary>ks_slot_options.</summary>
    [StructLayout(LayoutKind.Sequential)]
    internal struct SlotOptions
    {
        public uint Size;
        public uint Flags;
        public IntPtr Overrides;
    }

    /// <summary>ks_save_options.</summary>
    [StructLayout(LayoutKind.Sequential)]
    internal struct SaveOptions
    {
        public uint Size;
        public uint Flags;
        public IntPtr Summary;
        public IntPtr Origin;
    }
}
