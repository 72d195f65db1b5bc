using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Reflection;
using Keepsake.Interop;
using static Keepsake.Interop.Native;

namespace Keepsake.Mapping
{
    /// <summary>A bool or a number.</summary>
    internal unsafe class ScalarMapper : PlainMapper
    {
        private readonly PackedType packedType;

        public ScalarMapper(Type type, PackedType packedType) : base(type) => this.packedType = packedType;

        public override object Marker => Convert.ChangeType(1, Type, CultureInfo.InvariantCulture);

        /// <summary>For an enum, an object of its names and their numbers.</summary>
        protected virtual IntPtr Names => IntPtr.Zero;

        protected int UnusedBits => 64 - 8 * Size;

        public override IntPtr SaveAt(byte* item, Walk walk) => packedType switch
        {
            PackedType.Bool => ks_value_new_bool(*item != 0 ? (byte)1 : (byte)0),
            PackedType.Float => Size == 4 ? ks_value_new_f32(*(float*)item) : ks_value_new_f64(*(double*)item),
            PackedType.Int => ks_value_new_i64((long)(BitsAt(item) << UnusedBits) >> UnusedBits),
            _ => ks_value_new_u64(BitsAt(item)),
        };

        public override void LoadAt(IntPtr value, byte* item, Walk walk)
        {
            if (packedType == PackedType.Bool)
            {
                if (ks_value_to_bool(value, item) == 0)
                    throw walk.Mismatch("true or false", value);
            }
            else if (packedType == PackedType.Float)
            {
                if ((Size == 4 ? ks_value_to_f32(value, (float*)item) : ks_value_to_f64(value, (double*)item)) == 0)
                    throw walk.Mismatch($"a number that fits a {(Size == 4 ? "float" : "double")}", value);
            }
            else
            {
                Store(item, packedType == PackedType.Int ? LoadSigned(value, walk) : LoadUnsigned(value, walk));
            }
        }

        public override IntPtr Pack(Run run, Walk walk) => Pack(run, Names);

        public override void Unpack(IntPtr array, Run run, int level, Walk walk)
        {
            // Any byte but 0 is true in a packed array, which C# does not allow for.
            Packed* packed = packedType == PackedType.Bool ? null : ks_value_packed(array);
            bool isAlike = packed != null && packed->Type == packedType && packed->Size == Size;
            if (isAlike && AgreesWith(packed->Inner, walk))
                ks_packed_copy(packed, run.First, run.Stride);
            else
                base.Unpack(array, run, level, walk);
        }

        protected IntPtr Pack(Run run, IntPtr names) => Values.NewPacked(new Packed
        {
            Type = packedType,
            Count = run.Count,
            Size = Size,
            Data = run.First,
            Stride = run.Stride,
            Inner = names,
        });

        /// <summary>Whether the numbers of a packed array with these names mean the same here.</summary>
        protected virtual bool AgreesWith(IntPtr stored, Walk walk) => ks_value_equal(stored, Names, 0) != 0;

        protected ulong BitsAt(byte* item) => Size switch
        {
            1 => *item,
            2 => *(ushort*)item,
            4 => *(uint*)item,
            _ => *(ulong*)item,
        };

        protected void Store(byte* item, ulong bits) =>
            Buffer.MemoryCopy((byte*)&bits + (BitConverter.IsLittleEndian ? 0 : 8 - Size), item, Size, Size);

        private ulong LoadSigned(IntPtr value, Walk walk)
        {
            long number, most = long.MaxValue >> UnusedBits;
            if (ks_value_to_i64(value, &number) != 0 && number >= ~most && number <= most)
                return (ulong)number;
            throw walk.Mismatch(FormattableString.Invariant($"a whole number from {~most} to {most}"), value);
        }

        private ulong LoadUnsigned(IntPtr value, Walk walk)
        {
            ulong number, most = ulong.MaxValue >> UnusedBits;
            if (ks_value_to_u64(value, &number) != 0 && number <= most)
                return number;
            throw walk.Mismatch($"a whole number from 0 to {most}", value);
        }
    }

    /// <summary>
    /// An enum is saved by name, so that it can be renumbered, or as a number if it has none. Flags are
    /// joined, as in "Swim, Fly", and any bits with no name follow as one number.
    /// </summary>
    internal sealed unsafe class EnumMapper : ScalarMapper
    {
        // Lowest first, so that a flag comes before any name that stands for it and others.
        private readonly (ulong Bits, string Name)[] flags = Array.Empty<(ulong, string)>();

        private readonly Dictionary<ulong, SaveValue> namesByBits = new();
        private readonly Dictionary<string, ulong> bitsByName = new();
        private readonly SaveValue names;

        public EnumMapper(Type type, PackedType packedType) : base(type, packedType)
        {
            FieldInfo[] fields = type.GetFields(BindingFlags.Public | BindingFlags.Static);
            var pairs = new IntPtr[2 * fields.Length];
            for (int i = 0; i < fields.Length; i++)
            {
                SaveValue name = Values.Key(fields[i].Name);
                fixed (byte* item = &Memory.Of(fields[i].GetValue(null)))
                {
                    namesByBits.TryAdd(BitsAt(item), name);
                    bitsByName.Add(fields[i].Name, BitsAt(item));
                    (pairs[2 * i], pairs[2 * i + 1]) = (name.Retain(), base.SaveAt(item, null!));
                }
            }
            fixed (IntPtr* first = pairs)
                names = new SaveValue(ks_value_new_pairs(first, fields.Length));
            if (type.IsDefined(typeof(FlagsAttribute)))
                flags = bitsByName.Select(each => (each.Value, each.Key)).OrderBy(flag => flag.Value).ToArray();
        }

        public override object Marker => Enum.ToObject(Type, 1);

        protected override IntPtr Names => bitsByName.Count > 0 ? names.Pointer : IntPtr.Zero;

        public override IntPtr SaveAt(byte* item, Walk walk)
        {
            if (namesByBits.TryGetValue(BitsAt(item), out SaveValue name))
                return name.Retain();
            return Join(BitsAt(item)) is string joined ? walk.NewText(joined) : base.SaveAt(item, walk);
        }

        public override void LoadAt(IntPtr value, byte* item, Walk walk)
        {
            if (ks_value_kind(value) != Kind.Text)
                base.LoadAt(value, item, walk);
            else
                Store(item, Parse(Values.Text(value)) ?? throw walk.Mismatch($"a name of the enum {Type.Name}", value));
        }

        /// <summary>Each combination of flags that is in use gets a name of its own.</summary>
        public override IntPtr Pack(Run run, Walk walk)
        {
            if (flags.Length == 0)
                return base.Pack(run, walk);
            int start = walk.Held;
            var seen = new HashSet<ulong>();
            for (int i = 0; i < run.Count; i++)
            {
                ulong bits = BitsAt(run[i]);
                if (!seen.Add(bits) || (!namesByBits.ContainsKey(bits) && Join(bits) == null))
                    continue;
                walk.Hold(SaveAt(run[i], walk));
                walk.Hold(base.SaveAt(run[i], walk));
            }
            if (walk.Held == start)
                return base.Pack(run, walk);
            walk.Hold(walk.NewObject(start));
            IntPtr packed = Pack(run, walk.HeldAt(start));
            walk.Drop(start);
            return packed;
        }

        protected override bool AgreesWith(IntPtr stored, Walk walk)
        {
            if (flags.Length == 0)
                return base.AgreesWith(stored, walk);
            ulong number;
            for (int i = 0; i < Values.Count(stored); i++)
            {
                base.LoadAt(ks_value_at(stored, i), (byte*)&number, walk);
                if (Parse(Values.Text(ks_object_key(stored, i))) != BitsAt((byte*)&number))
                    return false;
            }
            return true;
        }

        /// <summary>Null if no flag is among them.</summary>
        private string? Join(ulong bits)
        {
            string? joined = null;
            ulong rest = bits;
            foreach ((ulong flag, string name) in flags)
            {
                if ((flag & bits) != flag || (flag & rest) == 0)
                    continue;
                joined = joined == null ? name : $"{joined}, {name}";
                rest &= ~flag;
            }
            return joined == null || rest == 0 ? joined : $"{joined}, {rest}";
        }

        private ulong? Parse(string text)
        {
            if (bitsByName.TryGetValue(text, out ulong bits))
                return bits;
            if (flags.Length == 0)
                return null;
            foreach (string part in text.Split(',').Select(part => part.Trim()))
            {
                if (!bitsByName.TryGetValue(part, out ulong flag) &&
                    !ulong.TryParse(part, NumberStyles.None, CultureInfo.InvariantCulture, out flag))
                {
                    return null;
                }
                bits |= flag;
            }
            return bits <= ulong.MaxValue >> UnusedBits ? bits : null;
        }
    }

    /// <summary>A string, or a type that is saved as text, such as a date.</summary>
    internal sealed class TextMapper : Mapper
    {
        private readonly Func<object, string> format;
        private readonly Func<string, object> parse;

        public TextMapper(Type type, Func<object, string> format, Func<string, object> parse) : base(type)
        {
            this.format = format;
            this.parse = parse;
        }

        private string Wanted => Type == typeof(string) ? "text" : $"a {Type.Name} as text";

        public override object Create(Walk walk) => Type == typeof(string) ? "" : base.Create(walk);

        protected override IntPtr SaveInstance(object value, Walk walk) => walk.NewText(format(value));

        protected override object LoadInstance(IntPtr value, object? byDefault, Walk walk)
        {
            if (ks_value_kind(value) != Kind.Text)
                throw walk.Mismatch(Wanted, value);
            try
            {
                return parse(Values.Text(value));
            }
            catch (Exception wrong) when (wrong is FormatException or OverflowException)
            {
                throw walk.Mismatch(Wanted, value);
            }
        }
    }

    internal sealed unsafe class BytesMapper : Mapper
    {
        public BytesMapper() : base(typeof(byte[])) { }

        public override object Create(Walk walk) => Array.Empty<byte>();

        protected override IntPtr SaveInstance(object value, Walk walk)
        {
            var bytes = (byte[])value;
            walk.Charge(bytes.Length);
            fixed (byte* start = bytes)
                return ks_value_new_bytes(new NativeSpan(start, bytes.Length));
        }

        // Lua has one type for text and bytes, and saves as text whatever is UTF-8.
        protected override object LoadInstance(IntPtr value, object? byDefault, Walk walk) =>
            ks_value_kind(value) is Kind.Bytes or Kind.Text
                ? ks_value_span(value).ToArray()
                : throw walk.Mismatch("bytes", value);
    }
}
