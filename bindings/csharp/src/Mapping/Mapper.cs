using System;
using static Keepsake.Interop.Native;

namespace Keepsake.Mapping
{
    /// <summary>
    /// Converts between one C# type and a ks_value. Mappers work by reflection alone: they generate no
    /// code and make no generic types, since IL2CPP can do neither. What they save is a new reference.
    /// </summary>
    internal abstract class Mapper
    {
        protected Mapper(Type type)
        {
            Type = type;
            IsNullable = !type.IsValueType || Nullable.GetUnderlyingType(type) != null;
        }

        public Type Type { get; }

        /// <summary>Whether a load takes anything from the value that the member had by default.</summary>
        public virtual bool UsesDefault => false;

        protected bool IsNullable { get; }

        public virtual IntPtr Save(object? value, Walk walk) =>
            value == null ? ks_value_new_null() : SaveInstance(value, walk);

        /// <param name="value">Borrowed.</param>
        /// <param name="byDefault">What a new game has in this place, if that is known. It is not changed.</param>
        /// <param name="walk">Where the value is.</param>
        public virtual object? Load(IntPtr value, object? byDefault, Walk walk) =>
            IsNullable && Values.IsNull(value) ? null : LoadInstance(value, byDefault, walk);

        /// <summary>The value of a slot of this type that has no save.</summary>
        public virtual object Create(Walk walk) => Activator.CreateInstance(Type, nonPublic: true);

        /// <summary>Saves the items of <paramref name="owner"/> as an array.</summary>
        public virtual IntPtr SaveAll(Array items, object? owner, Walk walk)
        {
            int start = walk.Held, level = walk.Enter(owner);
            var objects = items as object?[];
            walk.Charge(items.Length * 8L);
            for (int i = 0; i < items.Length; i++)
            {
                walk.At(level, i);
                walk.Hold(Save(objects != null ? objects[i] : items.GetValue(i), walk));
            }
            walk.Leave();
            return walk.NewArray(start);
        }

        /// <summary>Loads each element of an array into <paramref name="items"/>, which is as long.</summary>
        public virtual void LoadAll(IntPtr array, Array items, Walk walk)
        {
            int level = walk.Enter();
            for (int i = 0; i < items.Length; i++)
            {
                walk.At(level, i);
                items.SetValue(Load(ks_value_at(array, i), null, walk), i);
            }
            walk.Leave();
        }

        protected abstract IntPtr SaveInstance(object value, Walk walk);

        protected abstract object? LoadInstance(IntPtr value, object? byDefault, Walk walk);

        /// <summary>A save names no types, so a subclass would come back as its base, less its own members.</summary>
        protected void CheckExactType(object value, Walk walk)
        {
            if (value.GetType() == Type)
                return;
            string name = Mappers.NameOf(Type);
            throw walk.Refuse($"a {Mappers.NameOf(value.GetType())} would load as a {name}; " +
                $"tell them apart with SaveValue.Register<{name}>()");
        }
    }

    /// <summary>
    /// Maps a <i>plain</i> type: a number, a bool, an enum, or a struct of those. It holds no references,
    /// so it is read and written where it lies in memory, and many of them are packed as columns.
    /// </summary>
    internal abstract unsafe class PlainMapper : Mapper
    {
        protected PlainMapper(Type type) : base(type) => Size = Memory.SizeOf(type);

        public int Size { get; }

        /// <summary>A boxed value that is not all zeros, by which a field of this type is found.</summary>
        public abstract object Marker { get; }

        public abstract IntPtr SaveAt(byte* item, Walk walk);

        /// <summary>Loads over what is there. A struct keeps whatever the save lacks.</summary>
        public abstract void LoadAt(IntPtr value, byte* item, Walk walk);

        /// <summary>Makes a packed array.</summary>
        public abstract IntPtr Pack(Run run, Walk walk);

        /// <summary>Loads an array, whose index is the step at <paramref name="level"/> of the walk.</summary>
        public virtual void Unpack(IntPtr array, Run run, int level, Walk walk)
        {
            for (int i = 0; i < run.Count; i++)
            {
                walk.At(level, i);
                LoadAt(ks_value_at(array, i), run[i], walk);
            }
        }

        public sealed override IntPtr SaveAll(Array items, object? owner, Walk walk)
        {
            int start = walk.Held, level = walk.Enter();
            walk.Charge((long)items.Length * Size);
            fixed (byte* pin = &Memory.Of(items))
            {
                var run = new Run(Memory.FirstOf(items), Size, items.Length);
                IntPtr packed = run.Count >= Values.FewestPacked ? Pack(run, walk) : IntPtr.Zero;
                for (int i = 0; packed == IntPtr.Zero && i < run.Count; i++)
                {
                    walk.At(level, i);
                    walk.Hold(SaveAt(run[i], walk));
                }
                walk.Leave();
                return packed != IntPtr.Zero ? packed : walk.NewArray(start);
            }
        }

        public sealed override void LoadAll(IntPtr array, Array items, Walk walk)
        {
            fixed (byte* pin = &Memory.Of(items), fresh = &Memory.Of(Create(walk)))
            {
                var run = new Run(Memory.FirstOf(items), Size, items.Length);
                for (int i = 0; UsesDefault && i < run.Count; i++)
                    Buffer.MemoryCopy(fresh, run[i], Size, Size);
                Unpack(array, run, walk.Enter(), walk);
                walk.Leave();
            }
        }

        protected sealed override IntPtr SaveInstance(object value, Walk walk)
        {
            fixed (byte* item = &Memory.Of(value))
                return SaveAt(item, walk);
        }

        protected sealed override object LoadInstance(IntPtr value, object? byDefault, Walk walk)
        {
            object box = Create(walk);
            fixed (byte* item = &Memory.Of(box), initial = &Memory.Of(byDefault ?? box))
            {
                Buffer.MemoryCopy(initial, item, Size, Size);
                LoadAt(value, item, walk);
            }
            return box;
        }
    }
}
