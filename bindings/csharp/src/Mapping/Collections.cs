using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using Keepsake.Interop;
using static Keepsake.Interop.Native;

namespace Keepsake.Mapping
{
    /// <summary>A set's or a dictionary's comparer. No save has it, so a load takes it from the default.</summary>
    internal sealed class ComparerProperty
    {
        private readonly PropertyInfo property;
        private readonly object usual;

        public ComparerProperty(Type type)
        {
            property = type.GetProperty("Comparer");
            usual = property.GetValue(Activator.CreateInstance(type));
        }

        public Type Type => property.PropertyType;

        public object? Of(object? collection) => collection == null ? null : property.GetValue(collection);

        /// <summary>Refuses a collection that would lose its comparer.</summary>
        public void Check(object collection, Walk walk)
        {
            object own = Of(collection)!;
            bool isUsual = own.Equals(usual) || (usual is not IComparer && own.Equals(StringComparer.Ordinal));
            if (isUsual || !walk.TryFindDefault(out object? byDefault))
                return;
            // An initialiser may make a new comparer each time, and few of them define Equals().
            object? restored = Of(byDefault);
            if (own.Equals(restored) || (own is not StringComparer && own.GetType() == restored?.GetType()))
                return;
            throw walk.Refuse("a load would lose this collection's comparer; " +
                "keep it in a member whose default has that comparer, or use SaveValue.Register()");
        }
    }

    /// <summary>An array of one dimension, a list, a set, a queue or a stack: an array of its items.</summary>
    internal sealed class ListMapper : Mapper
    {
        private readonly Type itemType;
        private readonly Lazy<Mapper> items;
        private readonly bool isStack;

        // Null if what is loaded is the array itself.
        private readonly ConstructorInfo? fromItems;
        private readonly ComparerProperty? comparer;

        public ListMapper(Type type, Type itemType) : base(type)
        {
            this.itemType = itemType;
            items = Mappers.Later(itemType);
            if (type.IsArray || type.IsInterface)
                return;
            isStack = type.GetGenericTypeDefinition() == typeof(Stack<>);
            comparer = type.GetProperty("Comparer") == null ? null : new ComparerProperty(type);
            fromItems = type.GetConstructors().Single(constructor =>
                constructor.GetParameters() is var parameters &&
                parameters.Length == (comparer == null ? 1 : 2) &&
                typeof(IEnumerable).IsAssignableFrom(parameters[0].ParameterType));
        }

        public override bool UsesDefault => comparer != null;

        public override object Create(Walk walk) => Collect(Array.CreateInstance(itemType, 0), null);

        protected override IntPtr SaveInstance(object value, Walk walk)
        {
            if (fromItems != null)
                CheckExactType(value, walk);
            comparer?.Check(value, walk);
            bool isArray = Type.IsArray && value.GetType() == Type;
            return items.Value.SaveAll(isArray ? (Array)value : Copy(value), value, walk);
        }

        protected override object LoadInstance(IntPtr value, object? byDefault, Walk walk)
        {
            if (!Values.IsContainer(value, Kind.Array))
                throw walk.Mismatch("an array", value);
            var loaded = Array.CreateInstance(itemType, Values.Count(value));
            items.Value.LoadAll(value, loaded, walk);
            return Collect(loaded, byDefault);
        }

        private Array Copy(object value)
        {
            ICollection all = value as ICollection ?? ((IEnumerable)value).Cast<object?>().ToArray();
            var copy = Array.CreateInstance(itemType, all.Count);
            all.CopyTo(copy, 0);
            if (isStack) // It gives its top first, and is built from the bottom.
                Array.Reverse(copy);
            return copy;
        }

        private object Collect(Array loaded, object? byDefault)
        {
            if (fromItems == null)
                return loaded;
            return comparer == null
                ? fromItems.Invoke(new object[] { loaded })
                : fromItems.Invoke(new[] { loaded, comparer.Of(byDefault) });
        }
    }

    /// <summary>An array of several dimensions: arrays within arrays.</summary>
    internal sealed unsafe class GridMapper : Mapper
    {
        private readonly Type itemType;
        private readonly Lazy<Mapper> items;

        public GridMapper(Type type) : base(type)
        {
            itemType = type.GetElementType();
            items = Mappers.Later(itemType);
        }

        public override object Create(Walk walk) => Array.CreateInstance(itemType, new int[Type.GetArrayRank()]);

        protected override IntPtr SaveInstance(object value, Walk walk)
        {
            var grid = (Array)value;
            return SaveRows(grid, new int[grid.Rank], 0, walk);
        }

        protected override object LoadInstance(IntPtr value, object? byDefault, Walk walk)
        {
            var lengths = new int[Type.GetArrayRank()];
            IntPtr first = value;
            for (int i = 0; i < lengths.Length; i++, first = ks_value_at(first, 0))
                lengths[i] = Values.Count(first);

            // The first row alone says nothing of the others, so no grid is made until all have loaded.
            var rows = new List<(int[] At, Array Items)>();
            LoadRows(value, lengths, new int[lengths.Length], 0, rows, walk);
            var grid = Array.CreateInstance(itemType, lengths);
            foreach ((int[] at, Array row) in rows)
                CopyRow(grid, at, row, toGrid: true);
            return grid;
        }

        private IntPtr SaveRows(Array grid, int[] at, int dimension, Walk walk)
        {
            if (dimension == grid.Rank - 1)
            {
                var row = Array.CreateInstance(itemType, grid.GetLength(dimension));
                CopyRow(grid, at, row, toGrid: false);
                return items.Value.SaveAll(row, null, walk);
            }
            int start = walk.Held, level = walk.Enter(dimension == 0 ? grid : null);
            for (at[dimension] = 0; at[dimension] < grid.GetLength(dimension); at[dimension]++)
            {
                walk.At(level, at[dimension]);
                walk.Hold(SaveRows(grid, at, dimension + 1, walk));
            }
            walk.Leave();
            return walk.NewArray(start);
        }

        private void LoadRows(
            IntPtr value, int[] lengths, int[] at, int dimension, List<(int[], Array)> rows, Walk walk)
        {
            if (!Values.IsContainer(value, Kind.Array) || Values.Count(value) != lengths[dimension])
                throw walk.Mismatch(dimension == 0 ? "an array" : $"an array of {lengths[dimension]}", value);
            if (dimension == lengths.Length - 1)
            {
                var row = Array.CreateInstance(itemType, lengths[dimension]);
                items.Value.LoadAll(value, row, walk);
                rows.Add(((int[])at.Clone(), row));
                return;
            }
            int level = walk.Enter();
            for (at[dimension] = 0; at[dimension] < lengths[dimension]; at[dimension]++)
            {
                walk.At(level, at[dimension]);
                LoadRows(ks_value_at(value, at[dimension]), lengths, at, dimension + 1, rows, walk);
            }
            walk.Leave();
        }

        /// <summary>Copies the row whose other indices are in <paramref name="at"/>.</summary>
        private void CopyRow(Array grid, int[] at, Array row, bool toGrid)
        {
            int last = at.Length - 1;
            if (items.Value is PlainMapper plain)
            {
                long number = 0, size = (long)row.Length * plain.Size;
                for (int i = 0; i < last; i++)
                    number = number * grid.GetLength(i) + at[i];
                fixed (byte* gridPin = &Memory.Of(grid), rowPin = &Memory.Of(row))
                {
                    byte* inGrid = Memory.FirstOf(grid) + number * size, inRow = Memory.FirstOf(row);
                    Buffer.MemoryCopy(toGrid ? inRow : inGrid, toGrid ? inGrid : inRow, size, size);
                }
                return;
            }
            for (at[last] = 0; at[last] < row.Length; at[last]++)
            {
                if (toGrid)
                    grid.SetValue(row.GetValue(at[last]), at);
                else
                    row.SetValue(grid.GetValue(at), at[last]);
            }
        }
    }

    /// <summary>A dictionary: an object if every key is saved as text, and otherwise a tagged map.</summary>
    internal sealed class DictionaryMapper : Mapper
    {
        private static readonly SaveValue mapKey = Values.Key(Tags.Map);

        private readonly Lazy<Mapper> keys;
        private readonly Lazy<Mapper> values;
        private readonly ComparerProperty comparer;
        private readonly ConstructorInfo withComparer;

        public DictionaryMapper(Type type) : base(type)
        {
            keys = Mappers.Later(type.GenericTypeArguments[0]);
            values = Mappers.Later(type.GenericTypeArguments[1]);
            comparer = new ComparerProperty(type);
            withComparer = type.GetConstructor(new[] { comparer.Type });
        }

        public override bool UsesDefault => true;

        protected override IntPtr SaveInstance(object value, Walk walk)
        {
            CheckExactType(value, walk);
            comparer.Check(value, walk);
            var dictionary = (IDictionary)value;
            int start = walk.Held, count = dictionary.Count;
            walk.Charge(count * 128L);

            // Each is saved as one array, so that it can be packed, and its elements are then paired up.
            walk.Hold(SaveColumn(keys.Value, dictionary.Keys, value, i => $"/{Tags.Map}/{i}/0", walk));
            IntPtr savedKeys = walk.HeldAt(start);
            bool areText = Enumerable.Range(0, count).All(i => ks_value_kind(ks_value_at(savedKeys, i)) == Kind.Text);
            IntPtr result = areText ? SaveObject(dictionary, savedKeys, walk) : SaveMap(dictionary, savedKeys, walk);
            walk.Drop(start);
            if ((!areText || Values.Count(result) == count) && !RepeatsANumber(dictionary))
                return result;
            ks_value_release(result);
            throw walk.Refuse("two keys would be saved alike");
        }

        private static IntPtr SaveColumn(
            Mapper mapper, ICollection column, object owner, Func<int, string> pointerOf, Walk walk)
        {
            var items = Array.CreateInstance(mapper.Type, column.Count);
            column.CopyTo(items, 0);
            walk.NameNextItems(pointerOf);
            return mapper.SaveAll(items, owner, walk);
        }

        /// <summary>As objects 1 and 1L are two keys, but they would load as one.</summary>
        private bool RepeatsANumber(IDictionary dictionary) => keys.Value is AnyMapper && dictionary.Keys
            .OfType<IConvertible>().Where(key => key is not string)
            .GroupBy(key => SaveValue.From(key).ToString()).Any(alike => alike.Count() > 1);

        private IntPtr SaveObject(IDictionary dictionary, IntPtr savedKeys, Walk walk)
        {
            string KeyAt(int index) => Values.Text(ks_value_at(savedKeys, index));
            IntPtr saved = SaveColumn(values.Value, dictionary.Values, dictionary, i => Walk.Escape(KeyAt(i)), walk);
            walk.Hold(saved);
            int start = walk.Held, count = dictionary.Count;
            bool isEscaped = count == 1 && Tags.IsEscaped(KeyAt(0));
            for (int i = 0; i < count; i++)
            {
                walk.Hold(isEscaped ? walk.NewText("$" + KeyAt(0)) : ks_value_retain(ks_value_at(savedKeys, i)));
                walk.Hold(ks_value_retain(ks_value_at(saved, i)));
            }
            return walk.NewObject(start);
        }

        private IntPtr SaveMap(IDictionary dictionary, IntPtr savedKeys, Walk walk)
        {
            // A value is three steps down: the tag, its pair, and the second of that.
            walk.At(walk.Enter(), Tags.Map);
            walk.NameNextItems(_ => "");
            walk.Enter();
            IntPtr saved = SaveColumn(values.Value, dictionary.Values, dictionary, i => $"/{i}/1", walk);
            walk.Hold(saved);
            walk.Leave();
            walk.Leave();
            int start = walk.Held, count = dictionary.Count;
            for (int i = 0; i < count; i++)
            {
                walk.Hold(ks_value_retain(ks_value_at(savedKeys, i)));
                walk.Hold(ks_value_retain(ks_value_at(saved, i)));
                walk.Hold(walk.NewArray(start + i));
            }
            return Values.NewPair(mapKey, walk.NewArray(start));
        }

        protected override object LoadInstance(IntPtr value, object? byDefault, Walk walk)
        {
            string? tag = Tags.Of(value);
            if (!Values.IsContainer(value, Kind.Object) || (tag != null && tag != Tags.Map))
                throw walk.Mismatch("an object or a map", value);
            var result = (IDictionary)withComparer.Invoke(new[] { comparer.Of(byDefault) });
            int level = walk.Enter();
            if (tag == null)
                LoadObject(value, result, level, walk);
            else
                LoadMap(ks_value_at(value, 0), result, level, walk);
            walk.Leave();
            return result;
        }

        private void LoadObject(IntPtr value, IDictionary result, int level, Walk walk)
        {
            int count = Values.Count(value), start = walk.Held;
            for (int i = 0; i < count; i++)
            {
                IntPtr key = ks_object_key(value, i);
                string text = Values.Text(key);
                walk.At(level, text);
                if (count == 1 && Tags.IsEscaped(text))
                    walk.Hold(key = walk.NewText(text.Substring(1)));
                object loaded = LoadKey(key, result, walk);
                result.Add(loaded, values.Value.Load(ks_value_at(value, i), null, walk));
            }
            walk.Drop(start);
        }

        private void LoadMap(IntPtr pairs, IDictionary result, int tagLevel, Walk walk)
        {
            walk.At(tagLevel, Tags.Map);
            if (!Values.IsContainer(pairs, Kind.Array))
                throw walk.Mismatch("an array of pairs", pairs);
            int level = walk.Enter();
            for (int i = 0; i < Values.Count(pairs); i++)
            {
                IntPtr pair = ks_value_at(pairs, i);
                walk.At(level, i);
                if (ks_value_kind(pair) != Kind.Array || Values.Count(pair) != 2)
                    throw walk.Mismatch("a key and a value", pair);
                int part = walk.Enter();
                object key = LoadKey(ks_value_at(pair, 0), result, walk);
                walk.At(part, 1);
                result.Add(key, values.Value.Load(ks_value_at(pair, 1), null, walk));
                walk.Leave();
            }
            walk.Leave();
        }

        private object LoadKey(IntPtr stored, IDictionary result, Walk walk)
        {
            object key = keys.Value.Load(stored, null, walk) ?? throw walk.Mismatch("a key", stored);
            return !result.Contains(key) ? key : throw walk.Refuse("the dictionary has this key already");
        }
    }
}
