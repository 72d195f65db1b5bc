using System;
using System.Reflection;
using Keepsake.Interop;
using static Keepsake.Interop.Native;

namespace Keepsake.Mapping
{
    /// <summary>A vector, quaternion or colour: a struct that is saved as a tagged array of floats.</summary>
    internal sealed unsafe class VectorMapper : PlainMapper
    {
        private static readonly ScalarMapper floats = new ScalarMapper(typeof(float), PackedType.Float);

        private readonly string tag;
        private readonly SaveValue key;
        private readonly FieldInfo[] fields;
        private readonly int[] offsets;
        private readonly object one;

        // A Color32 has 255 for 1.
        private readonly bool hasBytes;

        private VectorMapper(Type type, string tag, FieldInfo[] fields) : base(type)
        {
            this.tag = tag;
            this.fields = fields;
            key = Values.Key(tag);
            hasBytes = fields[0].FieldType == typeof(byte);
            one = hasBytes ? (byte)1 : floats.Marker;
            offsets = Array.ConvertAll(fields, field => Memory.OffsetOf(type, field, one));
        }

        public override object Marker
        {
            get
            {
                object marker = Activator.CreateInstance(Type);
                fields[0].SetValue(marker, one);
                return marker;
            }
        }

        /// <summary>Knows the types by name, so that neither library need be referenced.</summary>
        public static VectorMapper? TryMake(Type type)
        {
            (string? tag, string names) = type.FullName switch
            {
                "System.Numerics.Vector2" => (Tags.Vector2, "XY"),
                "System.Numerics.Vector3" => (Tags.Vector3, "XYZ"),
                "System.Numerics.Vector4" => (Tags.Vector4, "XYZW"),
                "System.Numerics.Quaternion" => (Tags.Quaternion, "XYZW"),
                "UnityEngine.Vector2" => (Tags.Vector2, "xy"),
                "UnityEngine.Vector3" => (Tags.Vector3, "xyz"),
                "UnityEngine.Vector4" => (Tags.Vector4, "xyzw"),
                "UnityEngine.Quaternion" => (Tags.Quaternion, "xyzw"),
                "UnityEngine.Color" or "UnityEngine.Color32" => (Tags.Color, "rgba"),
                _ => (null, ""),
            };
            FieldInfo[] fields = Array.ConvertAll(names.ToCharArray(), name => type.GetField(name.ToString()));
            Type part = type.Name == "Color32" ? typeof(byte) : typeof(float);
            bool fits = type.IsValueType && Array.TrueForAll(fields, field => field?.FieldType == part);
            return tag != null && fits ? new VectorMapper(type, tag, fields) : null;
        }

        public override IntPtr SaveAt(byte* item, Walk walk)
        {
            int start = walk.Held;
            walk.Charge(offsets.Length * 64);
            foreach (int offset in offsets)
                walk.Hold(ks_value_new_f32(Read(item + offset)));
            return Values.NewPair(key, walk.NewArray(start));
        }

        public override void LoadAt(IntPtr value, byte* item, Walk walk)
        {
            IntPtr parts = Untag(value);
            if (parts == IntPtr.Zero)
                throw walk.Mismatch("a " + tag, value);
            walk.At(walk.Enter(), tag);
            if (ks_value_kind(parts) != Kind.Array || ks_value_count(parts) != offsets.Length)
                throw walk.Mismatch($"an array of {offsets.Length} numbers", parts);
            int level = walk.Enter();
            for (int i = 0; i < offsets.Length; i++)
            {
                walk.At(level, i);
                float part;
                floats.LoadAt(ks_value_at(parts, i), (byte*)&part, walk);
                Write(item + offsets[i], part);
            }
            walk.Leave();
            walk.Leave();
        }

        public override IntPtr Pack(Run run, Walk walk)
        {
            using var parts = new Scratch((long)run.Count * offsets.Length * sizeof(float));
            var next = (float*)parts.Start;
            for (int i = 0; i < run.Count; i++)
            {
                foreach (int offset in offsets)
                    *next++ = Read(run[i] + offset);
            }
            IntPtr all = floats.Pack(new Run(parts.Start, sizeof(float), run.Count * offsets.Length), walk);
            IntPtr rows = Values.NewPacked(PackedType.Row, run.Count, offsets.Length, all);
            return Values.NewPacked(PackedType.Struct, run.Count, 0, Values.NewPair(key, rows));
        }

        public override void Unpack(IntPtr array, Run run, int level, Walk walk)
        {
            Packed* rows = ks_value_packed(Untag(Values.Columns(array)));
            bool areRows = rows != null && rows->Type == PackedType.Row && rows->Size == offsets.Length;
            Packed* all = areRows ? ks_value_packed(rows->Inner) : null;
            if (all == null || all->Type != PackedType.Float || all->Size != sizeof(float))
            {
                base.Unpack(array, run, level, walk);
                return;
            }
            using var parts = new Scratch((long)all->Count * sizeof(float));
            ks_packed_copy(all, parts.Start, sizeof(float));
            var next = (float*)parts.Start;
            for (int i = 0; i < run.Count; i++)
            {
                foreach (int offset in offsets)
                    Write(run[i] + offset, *next++);
            }
        }

        private float Read(byte* field) => hasBytes ? *field / 255f : *(float*)field;

        private void Write(byte* field, float part)
        {
            if (hasBytes)
                *field = (byte)Math.Round(Math.Clamp(part, 0, 1) * 255); // As Unity converts a Color.
            else
                *(float*)field = part;
        }

        /// <summary>What is under the tag; zero if the value is anything else.</summary>
        private IntPtr Untag(IntPtr value) =>
            ks_value_count(value) == 1 ? ks_object_get_span(value, ks_value_span(key.Pointer)) : IntPtr.Zero;
    }
}
