using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Numerics;
using System.Threading;
using Keepsake.Interop;

namespace Keepsake.Mapping
{
    /// <summary>Chooses the mapper for a type, once.</summary>
    internal static class Mappers
    {
        private const string Advice = "mark the member [NotSaved], or use SaveValue.Register()";

        private static readonly CultureInfo invariant = CultureInfo.InvariantCulture;

        private static readonly Type[] lists =
        {
            typeof(List<>), typeof(HashSet<>), typeof(SortedSet<>), typeof(Queue<>), typeof(Stack<>),
            typeof(LinkedList<>), typeof(IEnumerable<>), typeof(IReadOnlyCollection<>), typeof(IReadOnlyList<>),
        };

        private static readonly Type[] dictionaries =
        {
            typeof(Dictionary<,>), typeof(SortedDictionary<,>), typeof(SortedList<,>),
        };

        private static readonly ConcurrentDictionary<Type, Func<Mapper, Mapper>> registered = new();
        private static volatile ConcurrentDictionary<Type, Mapper> made = new();

        public static Mapper For(Type type) => made.GetOrAdd(type, static type =>
            registered.TryGetValue(type, out Func<Mapper, Mapper> wrap) ? wrap(Make(type)) : Make(type));

        /// <summary>
        /// For a whole save. No member declares its type, which C# may have inferred, so a registered base counts.
        /// </summary>
        public static Mapper ForWhole(Type type) => For(Member.Lineage(type).Reverse()
            .Concat(type.GetInterfaces().Where(each => !IsSystems(each)))
            .FirstOrDefault(registered.ContainsKey) ?? type);

        /// <summary>For a type that may contain the one whose mapper is being made.</summary>
        public static Lazy<Mapper> Later(Type type) =>
            new Lazy<Mapper>(() => For(type), LazyThreadSafetyMode.PublicationOnly);

        public static void Register(Type type, Func<object, SaveValue> save, Func<SaveValue, object?> load)
        {
            registered[type] = usual => new CustomMapper(usual, save, load);
            made = new ConcurrentDictionary<Type, Mapper>(); // Any of them may have a member of that type.
        }

        /// <summary>Whether one can be made with no arguments.</summary>
        public static bool CanMake(Type type) => type.IsValueType ||
            (!type.IsAbstract && Constructor.AllOf(type).Any(each => each.GetParameters().Length == 0));

        /// <summary>A type's name as C# writes it, for a message.</summary>
        public static string NameOf(Type type) => type.IsGenericType
            ? $"{type.Name.Split('`')[0]}<{string.Join(", ", type.GenericTypeArguments.Select(NameOf))}>"
            : type.Name;

        private static Mapper Make(Type type) =>
            (Mapper?)MakeScalar(type) ?? MakeText(type) ?? VectorMapper.TryMake(type) ?? MakeContainer(type) ??
            MakeRecord(type);

        private static ScalarMapper? MakeScalar(Type type)
        {
            PackedType? packed = Type.GetTypeCode(type) switch
            {
                TypeCode.Boolean => PackedType.Bool,
                TypeCode.SByte or TypeCode.Int16 or TypeCode.Int32 or TypeCode.Int64 => PackedType.Int,
                TypeCode.Byte or TypeCode.UInt16 or TypeCode.UInt32 or TypeCode.UInt64 => PackedType.UInt,
                TypeCode.Single or TypeCode.Double => PackedType.Float,
                _ => null,
            };
            if (packed == null)
                return null;
            return type.IsEnum ? new EnumMapper(type, packed.Value) : new ScalarMapper(type, packed.Value);
        }

        private static TextMapper? MakeText(Type type)
        {
            TextMapper Text(string? format, Func<string, object> parse) =>
                new TextMapper(type, value => ((IFormattable)value).ToString(format, invariant), parse);

            return type.FullName switch
            {
                "System.String" => new TextMapper(type, value => (string)value, text => text),
                "System.Char" => new TextMapper(type, value => value.ToString(), text => char.Parse(text)),
                "System.Decimal" => Text(null, text => decimal.Parse(text, NumberStyles.Float, invariant)),
                "System.Numerics.BigInteger" => Text("R", text => BigInteger.Parse(text, invariant)),
                "System.Guid" => Text("D", text => Guid.Parse(text)),
                "System.TimeSpan" => Text("c", text => TimeSpan.ParseExact(text, "c", invariant)),
                "System.DateTime" => Text("o", text => DateTime.Parse(text, invariant, DateTimeStyles.RoundtripKind)),
                "System.DateTimeOffset" => Text("o", text => DateTimeOffset.Parse(text, invariant)),
                _ => null,
            };
        }

        private static Mapper? MakeContainer(Type type)
        {
            if (type == typeof(object))
                return new AnyMapper();
            if (type == typeof(SaveValue))
                return new SaveValueMapper();
            if (type == typeof(byte[]))
                return new BytesMapper();
            if (type.IsArray)
                return type.GetArrayRank() == 1 ? new ListMapper(type, type.GetElementType()) : new GridMapper(type);
            if (Nullable.GetUnderlyingType(type) is Type inner)
                return new NullableMapper(type, inner);
            Type? definition = type.IsGenericType ? type.GetGenericTypeDefinition() : null;
            if (Array.IndexOf(lists, definition) >= 0)
                return new ListMapper(type, type.GenericTypeArguments[0]);
            return Array.IndexOf(dictionaries, definition) >= 0 ? new DictionaryMapper(type) : null;
        }

        private static Mapper MakeRecord(Type type)
        {
            if (FaultOf(type) is string why)
                return new RefusedMapper(type, why);
            Member[] members = Member.Of(type, out string? fault);
            if (fault != null)
                return new RefusedMapper(type, fault);
            bool isPlain = members.Length > 0 && HoldsNoReferences(type) &&
                members.All(member => member.Field != null && For(member.Type) is PlainMapper);
            if (isPlain)
                return new StructMapper(type, members);
            if (CanMake(type))
                return new RecordMapper(type, members, null);
            return Constructor.Choose(type, members) is Constructor constructor
                ? new RecordMapper(type, members, constructor)
                : new RefusedMapper(type, "a load needs a constructor, which may be private, " +
                    "with no parameters or with ones that are named as its members are");
        }

        /// <summary>Why a type is more than its members, or null.</summary>
        private static string? FaultOf(Type type)
        {
            if (typeof(Delegate).IsAssignableFrom(type))
                return "it is a function; mark the member [NotSaved]";
            if (type.IsPointer || Member.IsInlineArray(type))
                return "it is a pointer or a fixed buffer; " + Advice;
            if (type.IsInterface && IsSystems(type))
                return "it is an interface; declare the member as a class, such as List or Dictionary";
            if (type.IsAbstract)
                return $"a save names no types, so choose one with SaveValue.Register<{NameOf(type)}>()";
            foreach (Type level in Member.Lineage(type))
            {
                if (level.FullName is "UnityEngine.Object" or "Godot.GodotObject")
                    return "it is a live object of the engine's; " + Advice;
                bool isOpen = level.IsValueType && Member.FieldsOf(level).All(field => field.IsPublic);
                if (IsSystems(level) && !isOpen)
                    return $"Keepsake has no form for {(level == type ? "it" : "its base class")}; " + Advice;
            }
            return null;
        }

        private static bool IsSystems(Type type) =>
            (type.Namespace + ".").StartsWith("System.", StringComparison.Ordinal);

        private static bool HoldsNoReferences(Type type) => type.IsPrimitive ||
            (type.IsValueType && Member.FieldsOf(type).All(field => HoldsNoReferences(field.FieldType)));
    }
}
