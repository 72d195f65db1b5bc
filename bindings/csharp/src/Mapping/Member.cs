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

        private const BindingFlags Static =
            BindingFlags.Static | BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.DeclaredOnly;

        private readonly MemberInfo source;
        private readonly PropertyInfo? property;
        private readonly SaveValue key;

        // For a property with its own accessors, the field of its name, if that can hold its value.
        private readonly FieldInfo? backing;

        /// <param name="source">As the game declared it.</param>
        /// <param name="field">Where it is stored; null for a property with its own accessors.</param>
        private Member(MemberInfo source, FieldInfo? field)
        {
            this.source = source;
            property = source as PropertyInfo;
            Field = field;
            Key = source.GetCustomAttribute<SavedAttribute>()?.Key ??
                CamelCase(source is FieldInfo { IsPublic: false } ? Unprefixed(source.Name) : source.Name);
            if (field == null && FieldBehind(property!) is FieldInfo behind && behind.FieldType.IsAssignableFrom(Type))
                backing = behind;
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

        /// <summary>The mapper of the type that has it, unless that is a plain struct.</summary>
        public RecordMapper? Record { get; set; }

        /// <summary>The saved members of a type, its base's first; or why they cannot be saved.</summary>
        public static Member[] Of(Type type, out string? fault)
        {
            var members = new List<Member>();
            fault = null;
            Member[] declared = Lineage(type).SelectMany(DeclaredBy).ToArray();
            foreach (Member member in declared)
            {
                int rival = members.FindIndex(other => other.Key == member.Key);
                if (member.Key.StartsWith('$'))
                    fault = $"the key of its member {member.source.Name} begins with $";
                else if (member.Field == null && !(member.property!.CanRead && member.property.CanWrite))
                    fault = $"its property {member.source.Name} needs both a getter and a setter";
                else if (members.Exists(member.Wraps))
                    continue;
                else if (rival < 0)
                    members.Add(member);
                else if (member.Overrides(members[rival]))
                    members[rival] = member;
                else
                    fault = $"two of its members have the key \"{member.Key}\"";
            }
            fault ??= FaultOfRest(type, declared);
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

        /// <summary>Whether a field or a parameter of this name stands for the member.</summary>
        public bool IsCalled(string name) => Stem(name) == Stem(source.Name);

        public IntPtr NewKey() => ks_value_retain(key.Pointer);

        public object? Get(object owner) => Field != null ? Field.GetValue(owner) : property!.GetValue(owner);

        public unsafe void Set(object owner, object? value)
        {
            if (Plain != null)
            {
                fixed (byte* fields = &Memory.Of(owner), item = &Memory.Of(value!))
                    Buffer.MemoryCopy(item, fields + Offset, Plain.Size, Plain.Size);
            }
            else if (Field != null)
            {
                Field.SetValue(owner, value);
            }
            else
            {
                property!.SetValue(owner, value);
            }
        }

        /// <summary>What a load of the member starts from, if <paramref name="initial"/> is a new game's.</summary>
        public object? DefaultIn(object? initial) =>
            initial != null && Mapper.UsesDefault && TryGet(initial, out object? value) ? value : null;

        /// <summary>Whether the member is exactly this. A struct's own Equals() may overlook a difference.</summary>
        public bool Shows(object owner, object? value) => TryGet(owner, out object? shown) &&
            (value is string ? value.Equals(shown) : RuntimeHelpers.Equals(value, shown));

        /// <summary>Gives a property its value with no setter, if the field of its name is all that it shows.</summary>
        public bool TryStore(object owner, object? value)
        {
            if (backing == null)
                return false;
            object? before = backing.GetValue(owner);
            backing.SetValue(owner, value);
            if (Shows(owner, value))
                return true;
            backing.SetValue(owner, before);
            return false;
        }

        /// <summary>A property's own getter may not be ready for an object that is half loaded.</summary>
        private bool TryGet(object owner, out object? value)
        {
            try
            {
                value = Get(owner);
                return true;
            }
            catch (TargetInvocationException)
            {
                value = null;
                return false;
            }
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
                FieldInfo? field = AutomaticField(property);
                bool isPublic = property.GetMethod?.IsPublic == true && property.GetIndexParameters().Length == 0;
                bool byDefault = field != null ? IsSaved(field, isPublic) : isPublic && property.CanWrite;
                if (field == null && !property.CanWrite)
                {
                    // Gold => gold says the same as an automatic property with a private setter.
                    field = FieldBehind(property);
                    byDefault = isPublic && field != null;
                }
                if (IsSaved(property, byDefault))
                    yield return new Member(property, field);
            }
        }

        // The second name is that of an anonymous type's field.
        private static FieldInfo? AutomaticField(PropertyInfo property) =>
            property.DeclaringType.GetField($"<{property.Name}>k__BackingField", Declared) ??
            property.DeclaringType.GetField($"<{property.Name}>i__Field", Declared);

        /// <summary>The one hidden field that a property stands for, if there is any.</summary>
        private static FieldInfo? FieldBehind(PropertyInfo property) => AutomaticField(property) ??
            FieldsOf(property.DeclaringType).LastOrDefault(field => IsUnmarked(field) && MayShow(property, field));

        /// <summary>Finds data that would be left out of the save though the game has not said so.</summary>
        private static string? FaultOfRest(Type type, Member[] members)
        {
            foreach (MemberInfo shared in Lineage(type).SelectMany(level => level.GetMembers(Static)))
            {
                bool isData = shared is FieldInfo { IsPublic: true, IsLiteral: false, IsInitOnly: false }
                    or PropertyInfo { SetMethod: { IsPublic: true } };
                if (IsSaved(shared, isData && !FieldsOf(type).Any() && members.Length == 0))
                    return $"its member {shared.Name} is static, and a save holds only an object's own data";
            }
            FieldInfo?[] settled = Lineage(type).SelectMany(level => level.GetProperties(Declared))
                .Where(IsLeftOut).Concat(members.Select(member => member.property).OfType<PropertyInfo>())
                .Select(FieldBehind).ToArray();
            FieldInfo? lost = FieldsOf(type).FirstOrDefault(field => IsUnmarked(field) && !settled.Contains(field));
            return lost == null ? null : $"its member {AsWritten(lost.Name)} is not public, so it would be lost; " +
                "mark it [Saved] or [NotSaved]";
        }

        /// <summary>Whether a field is hidden data of which the game has said nothing. An event is not data.</summary>
        private static bool IsUnmarked(FieldInfo field) =>
            !IsSaved(field, field.IsPublic) && !IsLeftOut(field) && !field.FieldType.IsSubclassOf(typeof(Delegate));

        private static bool IsLeftOut(MemberInfo member) =>
            member.IsDefined(typeof(NotSavedAttribute)) ||
            (member is FieldInfo { IsNotSerialized: true } && !member.IsDefined(typeof(SavedAttribute)));

        private static bool IsSaved(MemberInfo member, bool byDefault) => !IsLeftOut(member) &&
            (byDefault || member.IsDefined(typeof(SavedAttribute)) ||
                HasAttribute(member, "UnityEngine.SerializeField") ||
                HasAttribute(member, "UnityEngine.SerializeReference"));

        private static bool MayShow(PropertyInfo property, FieldInfo field) =>
            Stem(field.Name) == Stem(property.Name) &&
            (!field.IsPrivate || field.DeclaringType == property.DeclaringType);

        /// <summary>The compiler names a field for its property or parameter, in angle brackets.</summary>
        private static string AsWritten(string name) =>
            name.StartsWith('<') ? name.Substring(1, name.LastIndexOf('>') - 1) : name;

        /// <summary>The same for Gold, gold, _gold and m_Gold.</summary>
        private static string Stem(string name) => Unprefixed(AsWritten(name).ToLowerInvariant()).TrimEnd('_');

        private static string Unprefixed(string name) =>
            (name.StartsWith("m_", StringComparison.Ordinal) ? name.Substring(2) : name).TrimStart('_');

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
            Field == null && backing == null && other.source is FieldInfo field && MayShow(property!, field) &&
            (Key == other.Key || !source.IsDefined(typeof(SavedAttribute)));
    }
}
