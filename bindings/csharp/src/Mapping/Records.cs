using System;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Threading;
using Keepsake.Interop;
using static Keepsake.Interop.Native;

namespace Keepsake.Mapping
{
    /// <summary>A plain struct: an object of its members. The library keeps its unknown members.</summary>
    internal sealed unsafe class StructMapper : PlainMapper
    {
        private readonly Member[] members;

        public StructMapper(Type type, Member[] members) : base(type) =>
            this.members = Array.ConvertAll(members, member => member.Bind(type));

        public override bool UsesDefault => true;

        public override object Marker
        {
            get
            {
                object marker = RuntimeHelpers.GetUninitializedObject(Type);
                members[0].Set(marker, members[0].Plain!.Marker);
                return marker;
            }
        }

        public override IntPtr SaveAt(byte* item, Walk walk)
        {
            int start = walk.Held;
            walk.Charge(members.Length * 64);
            foreach (Member member in members)
            {
                walk.Hold(member.NewKey());
                walk.Hold(member.Plain!.SaveAt(item + member.Offset, walk));
            }
            return walk.NewObject(start, inherits: true);
        }

        public override IntPtr Pack(Run run, Walk walk)
        {
            int start = walk.Held;
            foreach (Member member in members)
            {
                walk.Hold(member.NewKey());
                walk.Hold(member.Plain!.Pack(run.Field(member.Offset), walk));
            }
            return Values.NewPacked(PackedType.Struct, run.Count, 0, walk.NewObject(start, inherits: true));
        }

        public override void LoadAt(IntPtr value, byte* item, Walk walk)
        {
            RecordMapper.CheckIsObject(value, walk);
            int level = walk.Enter(), known = 0;
            foreach (Member member in members)
            {
                IntPtr stored = ks_object_get_span(value, member.KeySpan);
                if (stored == IntPtr.Zero)
                    continue;
                known++;
                walk.At(level, member.Key);
                member.Plain!.LoadAt(stored, item + member.Offset, walk);
            }
            walk.Leave();
            walk.HasMetUnknown |= known < ks_value_count(value);
        }

        public override void Unpack(IntPtr array, Run run, int level, Walk walk)
        {
            IntPtr columns = Values.Columns(array);
            if (columns == IntPtr.Zero || Tags.Of(columns) != null)
            {
                base.Unpack(array, run, level, walk);
                return;
            }
            int memberLevel = walk.Enter(), known = 0;
            foreach (Member member in members)
            {
                IntPtr column = ks_object_get_span(columns, member.KeySpan);
                if (column == IntPtr.Zero)
                    continue;
                known++;
                walk.At(memberLevel, member.Key);
                member.Plain!.Unpack(column, run.Field(member.Offset), level, walk);
            }
            walk.Leave();
            walk.HasMetUnknown |= known < ks_value_count(columns);
        }
    }

    /// <summary>A class, or a struct that is not plain: an object of its members.</summary>
    internal sealed unsafe class RecordMapper : Mapper
    {
        private readonly Lazy<Member[]> members;

        // A struct, or a record by `with`, is changed by being copied. So its identity says nothing.
        private readonly bool isCopied;

        public RecordMapper(Type type, Member[] members) : base(type)
        {
            this.members = new Lazy<Member[]>(
                () => Array.ConvertAll(members, member => member.Bind(type)),
                LazyThreadSafetyMode.PublicationOnly);
            isCopied = type.IsValueType || type.GetMethod("<Clone>$") != null;
        }

        public override bool UsesDefault => true;

        public static void CheckIsObject(IntPtr value, Walk walk)
        {
            if (!Values.IsContainer(value, Kind.Object) || Tags.Of(value) != null)
                throw walk.Mismatch("an object", value);
        }

        protected override IntPtr SaveInstance(object value, Walk walk)
        {
            CheckExactType(value, walk);
            Member[] all = members.Value;
            int start = walk.Held, level = walk.Enter(value);
            walk.Charge(all.Length * 64);
            fixed (byte* fields = &Memory.Of(value))
            {
                foreach (Member member in all)
                {
                    walk.At(level, member.Key);
                    walk.Hold(member.NewKey());
                    walk.Hold(member.Plain?.SaveAt(fields + member.Offset, walk)
                        ?? member.Mapper.Save(member.Get(value), walk));
                }
            }
            walk.Leave();

            SaveValue? unknown = UnknownMembers.Of(value);
            if (unknown == null)
                return walk.NewObject(start, inherits: isCopied || walk.Depth == 0);
            for (int i = 0; i < Values.Count(unknown.Pointer); i++)
                HoldMember(unknown.Pointer, i, walk);
            GC.KeepAlive(unknown);
            return walk.NewObject(start);
        }

        /// <summary>Many objects that are all alike become packed records, a column for each member.</summary>
        public override IntPtr SaveAll(Array items, object? owner, Walk walk)
        {
            if (items.Length < Values.FewestPacked || members.Value.Length == 0)
                return base.SaveAll(items, owner, walk);
            object[] records = items as object[] ?? items.Cast<object>().ToArray();
            foreach (object record in records)
            {
                if (record == null || record.GetType() != Type || UnknownMembers.Of(record) != null)
                    return base.SaveAll(items, owner, walk);
            }

            int size = members.Value.Max(member => member.Plain == null ? 0 : member.Offset + member.Plain.Size);
            walk.Charge((long)records.Length * (size + 8 * members.Value.Length));
            using var copies = new Scratch((long)records.Length * size);
            var run = new Run(copies.Start, size, records.Length);
            for (int i = 0; i < records.Length; i++)
            {
                fixed (byte* fields = &Memory.Of(records[i]))
                    Buffer.MemoryCopy(fields, run[i], size, size);
            }

            int start = walk.Held, level = walk.Enter(owner), memberLevel = walk.Enter();
            foreach (Member member in members.Value)
            {
                walk.At(memberLevel, member.Key);
                walk.Hold(member.NewKey());
                walk.Hold(member.Plain?.Pack(run.Field(member.Offset), walk)
                    ?? SaveColumn(member, records, level, walk));
            }
            walk.Leave();
            walk.Leave();
            return Values.NewPacked(PackedType.Struct, records.Length, 0, walk.NewObject(start, isCopied));
        }

        private static IntPtr SaveColumn(Member member, object[] records, int level, Walk walk)
        {
            int start = walk.Held;
            for (int i = 0; i < records.Length; i++)
            {
                walk.At(level, i);
                walk.Hold(member.Mapper.Save(member.Get(records[i]), walk));
            }
            return walk.NewArray(start);
        }

        protected override object LoadInstance(IntPtr value, object? byDefault, Walk walk)
        {
            CheckIsObject(value, walk);
            object result = Create(walk);
            object? initial = byDefault?.GetType() == Type ? byDefault : null;
            int level = walk.Enter(), known = 0;
            foreach (Member member in members.Value)
            {
                IntPtr stored = ks_object_get_span(value, member.KeySpan);
                walk.At(level, member.Key);
                if (initial != null && (stored == IntPtr.Zero || member.Plain != null))
                    member.Set(result, member.Get(initial));
                if (stored == IntPtr.Zero)
                    continue;
                known++;
                LoadMember(member, stored, result, initial ?? result, walk);
            }
            walk.Leave();
            if (known < ks_value_count(value))
                KeepUnknown(value, result, walk);
            return result;
        }

        /// <summary>Packed records with no unknown members are loaded a column at a time.</summary>
        public override void LoadAll(IntPtr array, Array items, Walk walk)
        {
            IntPtr columns = Values.Columns(array);
            IntPtr ColumnOf(Member member) => ks_object_get_span(columns, member.KeySpan);
            if (columns == IntPtr.Zero || items is not object[] records ||
                members.Value.Count(member => ColumnOf(member) != IntPtr.Zero) != Values.Count(columns))
            {
                base.LoadAll(array, items, walk);
                return;
            }
            int level = walk.Enter();
            for (int i = 0; i < records.Length; i++)
            {
                walk.At(level, i);
                records[i] = Create(walk);
            }
            int memberLevel = walk.Enter();
            foreach (Member member in members.Value.Where(member => ColumnOf(member) != IntPtr.Zero))
            {
                walk.At(memberLevel, member.Key);
                LoadColumn(member, ColumnOf(member), records, level, walk);
            }
            walk.Leave();
            walk.Leave();
        }

        private static void LoadColumn(Member member, IntPtr column, object[] records, int level, Walk walk)
        {
            if (member.Plain is not PlainMapper plain)
            {
                for (int i = 0; i < records.Length; i++)
                {
                    walk.At(level, i);
                    LoadMember(member, ks_value_at(column, i), records[i], records[i], walk);
                }
                return;
            }
            using var copies = new Scratch((long)records.Length * plain.Size);
            var run = new Run(copies.Start, plain.Size, records.Length);
            for (int i = 0; i < records.Length; i++)
            {
                fixed (byte* fields = &Memory.Of(records[i]))
                    Buffer.MemoryCopy(fields + member.Offset, run[i], plain.Size, plain.Size);
            }
            plain.Unpack(column, run, level, walk);
            for (int i = 0; i < records.Length; i++)
            {
                fixed (byte* fields = &Memory.Of(records[i]))
                    Buffer.MemoryCopy(run[i], fields + member.Offset, plain.Size, plain.Size);
            }
        }

        private static void LoadMember(Member member, IntPtr stored, object result, object initial, Walk walk)
        {
            if (member.Plain != null)
            {
                fixed (byte* fields = &Memory.Of(result))
                    member.Plain.LoadAt(stored, fields + member.Offset, walk);
                return;
            }
            // A property's own getter may not be ready for an object that is half loaded.
            object? byDefault = member.Mapper.UsesDefault ? member.Field?.GetValue(initial) : null;
            member.Set(result, member.Mapper.Load(stored, byDefault, walk));
        }

        private void KeepUnknown(IntPtr value, object result, Walk walk)
        {
            walk.HasMetUnknown |= isCopied;
            if (Type.IsValueType)
                return;
            int start = walk.Held;
            for (int i = 0; i < Values.Count(value); i++)
            {
                string key = Values.Text(ks_object_key(value, i));
                if (!Array.Exists(members.Value, member => member.Key == key))
                    HoldMember(value, i, walk);
            }
            UnknownMembers.Set(result, new SaveValue(walk.NewObject(start)));
        }

        private static void HoldMember(IntPtr value, int index, Walk walk)
        {
            walk.Hold(ks_value_retain(ks_object_key(value, index)));
            walk.Hold(ks_value_retain(ks_value_at(value, index)));
        }
    }
}
