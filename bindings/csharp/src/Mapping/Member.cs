using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using Keepsake.Interop;
using static Keepsake.Interop.Native;

namespace Keepsake.Mapping
{
    /// <summary>A field or property that is saved.</summary>
    internal sealed class Member
    {
        private const BindingFlags Declared =
            BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.DeclaredOnly;

        private readonly MemberInfo source;
        private readonly PropertyInfo? property;
        private readonly SaveValue key;

        /// <param name="source">As the game declared it.</param>
        /// <param name="field">Where it is stored; null for a property with its own accessors.</param>
        private Member(MemberInfo source, FieldInfo? field)
        {
            this.source = source;
            property = source as PropertyInfo;
            Field = field;
            Key = source.GetCustomAttribute<SavedAttribute>()?.Key ?? CamelCase(source.Name);
            key = Values.Key(Key);
            KeySpan = ks_value_span(key.Pointer);
        }

        public string Key { get; }

        public NativeSpan KeySpan { get; }

        public FieldInfo? Field { get; }

        public Type Type => Field?.FieldType ?? property!.PropertyType;

        /// <summary>Set by <see cref="Bind"/>, since a type may contain itself.</summary>
        public Mapper Mapper { get; private set; } = null!;

        /// <summary>The mapper, if the member is a plain field, which then lies at <see cref="Offset"/>.</summary>
        public PlainMapper? Plain { get; private set; }

        public int Offset { get; private set; }

        /// <summary>The saved members of a type, its base's first; or why they cannot be saved.</summary>
        public static Member[] Of(Type type, out string? fault)
        {
            var members = new List<Member>();
            fault = null;
            foreach (Member member in Lineage(type).SelectMany(DeclaredBy))
            {
                int rival = members.FindIndex(other => other.Key == member.Key);
                if (member.Key.StartsWith('$'))
                    fault = $"the key of its member {member.source.Name} begins with $";
                else if (member.Field == null && !(member.property!.CanRead && member.property.CanWrite))
                    fault = $"its property {member.source.Name} needs both a getter and a setter";
                else if (rival < 0)
                    members.Add(member);
                else if (member.Overrides(members[rival]))
                    members[rival] = member;
                else if (!member.Wraps(members[rival]))
                    fault = $"two of its members have the key \"{member.Key}\"";
            }
            return members.ToArray();
        }

        /// <summary>Every field of an instance, whether it is saved or not.</summary>
        public static IEnumerable<FieldInfo> FieldsOf(Type type) =>
            Lineage(type).SelectMany(level => level.GetFields(Declared));

        /// <summary>A type and its bases, the furthest first, less those that all types have.</summary>
        public static IEnumerable<Type> Lineage(Type? type) =>
            type == null || type == typeof(object) || type == typeof(ValueType)
                ? Enumerable.Empty<Type>()
                : Lineage(type.BaseType).Append(type);

        public Member Bind(Type owner)
        {
            Mapper = Mappers.For(Type);
            if (Field != null && Mapper is PlainMapper plain)
            {
                Offset = Memory.OffsetOf(owner, Field, plain.Marker);
                Plain = plain;
            }
            return this;
        }

        public IntPtr NewKey() => ks_value_retain(key.Pointer);

        public object? Get(object owner) => Field != null ? Field.GetValue(owner) : property!.GetValue(owner);

        public void Set(object owner, object? value)
        {
            if (Field != null)
                Field.SetValue(owner, value);
            else
                property!.SetValue(owner, value);
        }

        private static IEnumerable<Member> DeclaredBy(Type type)
        {
            foreach (FieldInfo field in type.GetFields(Declared))
            {
                if (!field.Name.StartsWith('<') && IsSaved(field, field.IsPublic))
                    yield return new Member(field, field);
            }
            foreach (PropertyInfo property in type.GetProperties(Declared))
            {
                // The second name is that of an anonymous type's field.
                FieldInfo? field = type.GetField($"<{property.Name}>k__BackingField", Declared)
                    ?? type.GetField($"<{property.Name}>i__Field", Declared);
                bool isPublic = property.GetMethod?.IsPublic == true && property.GetIndexParameters().Length == 0;
                bool byDefault = field != null ? IsSaved(field, isPublic) : isPublic && property.CanWrite;
                if (IsSaved(property, byDefault))
                    yield return new Member(property, field);
            }
        }

        private static bool IsSaved(MemberInfo member, bool byDefault)
        {
            if (member.IsDefined(typeof(NotSavedAttribute)))
                return false;
            if (member.IsDefined(typeof(SavedAttribute)))
                return true;
            return member is not FieldInfo { IsNotSerialized: true } &&
                (byDefault || HasAttribute(member, "UnityEngine.SerializeField") ||
                    HasAttribute(member, "UnityEngine.SerializeReference"));
        }

        /// <summary>Whether reflection would show only the first of many elements.</summary>
        public static bool IsInlineArray(Type type) =>
            type.IsDefined(typeof(UnsafeValueTypeAttribute)) ||
            HasAttribute(type, "System.Runtime.CompilerServices.InlineArrayAttribute");

        private static bool HasAttribute(MemberInfo member, string name) =>
            member.GetCustomAttributes(false).Any(attribute => attribute.GetType().FullName == name);

        /// <summary>Gold is "gold", ID is "id", and HPLeft is "hpLeft".</summary>
        private static string CamelCase(string name)
        {
            int capitals = name.TakeWhile(char.IsUpper).Count();
            if (capitals > 1 && capitals < name.Length && char.IsLower(name[capitals]))
                capitals--;
            return name.Substring(0, capitals).ToLowerInvariant() + name.Substring(capitals);
        }

        private bool Overrides(Member other) =>
            property != null && other.property != null && source.Name == other.source.Name &&
            property.GetMethod.GetBaseDefinition().DeclaringType != property.DeclaringType;

        /// <summary>Whether this is the property Gold of the saved field gold, as is usual in Unity.</summary>
        private bool Wraps(Member other) =>
            Field == null && other.property == null && CamelCase(source.Name) == CamelCase(other.source.Name);
    }
}
