using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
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

        // Null if the type needs no arguments.
        private readonly Constructor? constructor;

        // Properties with their own setters. Those may read any field, so they are set last.
        private readonly Member[] accessors;
        private readonly Member[] inLoadOrder;

        // An object as a load would begin it. It is made only if a save meets a comparer.
        private object? fresh;

        public RecordMapper(Type type, Member[] members, Constructor? constructor) : base(type)
        {
            this.constructor = constructor;
            Array.ForEach(members, member => member.Record = this);
            accessors = Array.FindAll(members, member => member.Field == null);
            inLoadOrder = members.Except(accessors).Concat(accessors).ToArray();
            this.members = new Lazy<Member[]>(
                () => Array.ConvertAll(members, member => member.Bind(type)),
                LazyThreadSafetyMode.PublicationOnly);
            isCopied = type.IsValueType || type.GetMethod("<Clone>$") != null;
        }

        public override bool UsesDefault => true;

        /// <summary>Whether a load only stores fields, and so may do that in any order.</summary>
        private bool IsOnlyFields => constructor == null && accessors.Length == 0;

        public override object Create(Walk walk) =>
            constructor == null ? base.Create(walk) : constructor.Invoke(constructor.NewArguments());

        /// <summary>The default that a load would have for a member, given the one for its object.</summary>
        /// <returns>False if that cannot be told, since the constructor demands real arguments.</returns>
        public bool TryFindDefault(Member member, ref object? byDefault, Walk walk)
        {
            try
            {
                if (byDefault?.GetType() != Type)
                    byDefault = constructor?.Members.Contains(member) == true ? null : fresh ??= Create(walk);
            }
            catch (TargetInvocationException)
            {
                return false;
            }
            byDefault = member.DefaultIn(byDefault);
            return true;
        }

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
                    walk.At(level, member);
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
                walk.At(memberLevel, member);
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
            Span<IntPtr> stored = stackalloc IntPtr[members.Value.Length];
            int known = Find(value, stored);
            object?[]? loaded = IsOnlyFields ? null : new object?[stored.Length];
            object result = Build(stored, loaded, byDefault?.GetType() == Type ? byDefault : null, walk);
            if (known < ks_value_count(value))
                KeepUnknown(value, result, walk);
            return result;
        }

        /// <summary>Looks each member up, in the order of loading. Returns how many there are.</summary>
        private int Find(IntPtr value, Span<IntPtr> stored)
        {
            int known = 0;
            for (int i = 0; i < stored.Length; i++)
            {
                stored[i] = ks_object_get_span(value, inLoadOrder[i].KeySpan);
                known += stored[i] == IntPtr.Zero ? 0 : 1;
            }
            return known;
        }

        /// <param name="stored">Each member's value in the save, or zero.</param>
        /// <param name="loaded">Each that has been converted already. Null if the type is only fields.</param>
        /// <param name="initial">What a new game has in this place, if that is known.</param>
        /// <param name="walk">Where the object is.</param>
        private object Build(Span<IntPtr> stored, object?[]? loaded, object? initial, Walk walk)
        {
            object result = constructor == null ? Create(walk) : Construct(stored, loaded!, initial, walk);
            int level = walk.Enter();
            for (int i = 0; i < stored.Length - accessors.Length; i++)
            {
                Member member = inLoadOrder[i];
                walk.At(level, member.Key);
                if (initial != null && (stored[i] == IntPtr.Zero || member.Plain != null))
                    member.Set(result, member.Get(initial));
                if (stored[i] == IntPtr.Zero)
                    continue;
                if (loaded == null)
                    LoadMember(member, stored[i], result, initial ?? result, walk);
                else
                    member.Set(result, loaded[i] ??= LoadValue(member, stored[i], initial ?? result, walk));
            }
            if (accessors.Length > 0)
                LoadAccessors(result, stored, loaded!, initial, level, walk);
            walk.Leave();
            return result;
        }

        /// <summary>Runs the constructor, and notes in <paramref name="loaded"/> what it loaded for that.</summary>
        private object Construct(Span<IntPtr> stored, object?[] loaded, object? initial, Walk walk)
        {
            object?[] arguments = constructor!.NewArguments();
            int level = walk.Enter();
            for (int i = 0; i < arguments.Length; i++)
            {
                if (constructor.Members[i] is not Member member)
                    continue;
                int at = Array.IndexOf(inLoadOrder, member);
                walk.At(level, member.Key);
                if (stored[at] != IntPtr.Zero)
                    arguments[i] = loaded[at] ??= LoadValue(member, stored[at], initial, walk);
                else if (initial != null)
                    arguments[i] = member.Get(initial);
            }
            walk.Leave();
            return constructor.Invoke(arguments);
        }

        /// <summary>A setter may do anything to what has loaded, so one runs only where nothing else will do.</summary>
        private void LoadAccessors(
            object result, Span<IntPtr> stored, object?[] loaded, object? initial, int level, Walk walk)
        {
            var wanted = new List<(Member Member, object? Value)>(accessors.Length);
            bool needsSetters = false;
            for (int i = loaded.Length - accessors.Length; i < loaded.Length; i++)
            {
                if (stored[i] == IntPtr.Zero && initial == null)
                    continue;
                Member member = inLoadOrder[i];
                walk.At(level, member.Key);
                object? value = stored[i] == IntPtr.Zero
                    ? member.Get(initial!)
                    : loaded[i] ?? LoadValue(member, stored[i], initial ?? result, walk);
                needsSetters |= !member.TryStore(result, value);
                wanted.Add((member, value));
            }

            // A setter may change another member, or be limited by one that is not set yet, as Hp is by MaxHp.
            for (int round = 0; needsSetters && round <= accessors.Length; round++)
            {
                needsSetters = RunSetters(result, wanted, level, walk);
                for (int i = 0; i < loaded.Length - accessors.Length; i++)
                {
                    if (stored[i] != IntPtr.Zero)
                        inLoadOrder[i].Set(result, loaded[i]);
                }
            }
        }

        /// <summary>Sets each property that does not show its value. Returns whether any setter ran.</summary>
        private static bool RunSetters(object result, List<(Member, object?)> wanted, int level, Walk walk)
        {
            bool hasRun = false;
            for (int i = 0; i < wanted.Count; i++)
            {
                (Member member, object? value) = wanted[i];
                walk.At(level, member.Key);
                if (member.Shows(result, value) || member.TryStore(result, value))
                    continue;
                member.Set(result, value);
                hasRun = true;
                // A property that copies its object will never show it.
                if (value is not (ValueType or string) && !member.Shows(result, value))
                    wanted.RemoveAt(i--);
            }
            return hasRun;
        }

        /// <summary>Packed records with no unknown members are loaded a column at a time.</summary>
        public override void LoadAll(IntPtr array, Array items, Walk walk)
        {
            IntPtr packed = Values.Columns(array);
            var columns = new IntPtr[members.Value.Length];
            if (packed == IntPtr.Zero || items is not object[] records || Find(packed, columns) != Values.Count(packed))
            {
                base.LoadAll(array, items, walk);
                return;
            }
            int level = walk.Enter();
            if (IsOnlyFields)
                LoadColumns(columns, records, level, walk);
            else
                LoadRows(columns, records, level, walk);
            walk.Leave();
        }

        private void LoadColumns(IntPtr[] columns, object[] records, int level, Walk walk)
        {
            for (int i = 0; i < records.Length; i++)
            {
                walk.At(level, i);
                records[i] = Create(walk);
            }
            int memberLevel = walk.Enter();
            for (int i = 0; i < columns.Length; i++)
            {
                walk.At(memberLevel, inLoadOrder[i].Key);
                if (columns[i] != IntPtr.Zero)
                    LoadColumn(inLoadOrder[i], columns[i], records, level, walk);
            }
            walk.Leave();
        }

        /// <summary>The game's code needs each object whole, but the numbers can still be unpacked at once.</summary>
        private void LoadRows(IntPtr[] columns, object[] records, int level, Walk walk)
        {
            var unpacked = new Array?[columns.Length];
            int memberLevel = walk.Enter();
            for (int i = 0; i < columns.Length; i++)
            {
                if (columns[i] == IntPtr.Zero || inLoadOrder[i].Mapper is not PlainMapper { UsesDefault: false } plain)
                    continue;
                Array all = unpacked[i] = Array.CreateInstance(plain.Type, records.Length);
                walk.At(memberLevel, inLoadOrder[i].Key);
                fixed (byte* pin = &Memory.Of(all))
                    plain.Unpack(columns[i], new Run(Memory.FirstOf(all), plain.Size, all.Length), level, walk);
            }
            walk.Leave();

            var stored = new IntPtr[columns.Length];
            var loaded = new object?[columns.Length];
            for (int row = 0; row < records.Length; row++)
            {
                for (int i = 0; i < columns.Length; i++)
                {
                    loaded[i] = unpacked[i]?.GetValue(row);
                    stored[i] = loaded[i] != null ? columns[i] : ks_value_at(columns[i], row);
                }
                walk.At(level, row);
                records[row] = Build(stored, loaded, null, walk);
            }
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
            member.Set(result, LoadValue(member, stored, initial, walk));
        }

        private static object? LoadValue(Member member, IntPtr stored, object? initial, Walk walk) =>
            member.Mapper.Load(stored, member.DefaultIn(initial), walk);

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
