using System;
using System.Collections.Generic;
using System.Numerics;
using Keepsake.Interop;
using static Keepsake.Interop.Native;

namespace Keepsake.Mapping
{
    /// <summary>What is declared as <c>object</c>. It may hold only what a save tells apart by itself.</summary>
    internal sealed unsafe class AnyMapper : Mapper
    {
        public AnyMapper() : base(typeof(object)) { }

        public override object Create(Walk walk) => new Dictionary<string, object?>();

        protected override IntPtr SaveInstance(object value, Walk walk)
        {
            Type type = value.GetType();
            Mapper mapper = Mappers.For(type);
            if (mapper is RefusedMapper || ComesBack(type))
                return mapper.Save(value, walk);
            throw walk.Refuse($"a {Mappers.NameOf(type)} is declared as object, so it would not load as one");
        }

        private static bool ComesBack(Type type) => Mappers.For(type) switch
        {
            AnyMapper or BytesMapper or SaveValueMapper or VectorMapper => true,
            ScalarMapper => !type.IsEnum,
            TextMapper => type == typeof(string),
            ListMapper when type.IsArray => ComesBack(type.GetElementType()),
            ListMapper or DictionaryMapper => Array.TrueForAll(type.GenericTypeArguments, ComesBack),
            _ => false,
        };

        protected override object? LoadInstance(IntPtr value, object? byDefault, Walk walk)
        {
            long number;
            Type type = ks_value_kind(value) switch
            {
                Kind.Bool => typeof(bool),
                Kind.I64 or Kind.U64 => ks_value_to_i64(value, &number) != 0 ? typeof(long) : typeof(ulong),
                Kind.F64 => typeof(double),
                Kind.Text => typeof(string),
                Kind.Bytes => typeof(byte[]),
                Kind.Array => typeof(List<object?>),
                _ => Tags.Of(value) switch
                {
                    null => typeof(Dictionary<string, object?>),
                    Tags.Map => typeof(Dictionary<object, object?>),
                    Tags.Vector2 => typeof(Vector2),
                    Tags.Vector3 => typeof(Vector3),
                    Tags.Vector4 => typeof(Vector4),
                    Tags.Quaternion => typeof(Quaternion),
                    _ => typeof(SaveValue),
                },
            };
            return Mappers.For(type).Load(value, null, walk);
        }
    }

    /// <summary>A <see cref="SaveValue"/> is saved as it came.</summary>
    internal sealed class SaveValueMapper : Mapper
    {
        public SaveValueMapper() : base(typeof(SaveValue)) { }

        public override object Create(Walk walk) => SaveValue.Empty;

        public override object Load(IntPtr value, object? byDefault, Walk walk) =>
            LoadInstance(value, byDefault, walk);

        protected override IntPtr SaveInstance(object value, Walk walk)
        {
            // The cost of a packed array is many times its memory, so this is only a bound on runaways.
            var saved = (SaveValue)value;
            walk.Charge((long)Math.Min(ks_value_cost(saved.Pointer) / 8, int.MaxValue));
            return saved.Retain();
        }

        protected override object LoadInstance(IntPtr value, object? byDefault, Walk walk) =>
            walk.Depth == 0 ? SaveValue.Share(value).Weighed() : SaveValue.Share(value);
    }

    /// <summary>A nullable struct, which is boxed as that struct or as null.</summary>
    internal sealed class NullableMapper : Mapper
    {
        private readonly Lazy<Mapper> inner;

        public NullableMapper(Type type, Type innerType) : base(type) => inner = Mappers.Later(innerType);

        public override bool UsesDefault => inner.Value.UsesDefault;

        public override object Create(Walk walk) => inner.Value.Create(walk);

        protected override IntPtr SaveInstance(object value, Walk walk) => inner.Value.Save(value, walk);

        protected override object? LoadInstance(IntPtr value, object? byDefault, Walk walk) =>
            inner.Value.Load(value, byDefault, walk);
    }

    /// <summary>
    /// The functions of <see cref="SaveValue.Register"/>. If they convert their own type in their own place,
    /// they get the usual form of it, rather than call themselves.
    /// </summary>
    internal sealed class CustomMapper : Mapper
    {
        private readonly Func<object, SaveValue> save;
        private readonly Func<SaveValue, object?> load;
        private readonly Mapper usual;

        public CustomMapper(Mapper usual, Func<object, SaveValue> save, Func<SaveValue, object?> load)
            : base(usual.Type)
        {
            this.usual = usual;
            this.save = save;
            this.load = load;
        }

        public override object Create(Walk walk)
        {
            if (usual is not RefusedMapper)
                return usual.Create(walk);
            return Mappers.CanMake(Type) ? base.Create(walk) : throw walk.Refuse(
                $"a slot with no save cannot make a new {Mappers.NameOf(Type)}; " +
                "make it a member of the slot's class, or use Saves.SaveAsync() and LoadAsync()");
        }

        protected override IntPtr SaveInstance(object value, Walk walk)
        {
            if (walk.Custom == (this, walk.Depth))
                return usual.Save(value, walk);
            (Mapper?, int) outer = walk.Custom;
            walk.Custom = (this, walk.Depth);
            SaveValue result = save(value) ?? throw walk.Refuse("the registered function returned null");
            walk.Custom = outer;
            return result.Retain();
        }

        protected override object? LoadInstance(IntPtr value, object? byDefault, Walk walk)
        {
            if (walk.Custom == (this, walk.Depth))
                return usual.Load(value, byDefault, walk);
            (Mapper?, int) outer = walk.Custom;
            walk.Custom = (this, walk.Depth);
            object? result = load(SaveValue.Share(value));
            walk.Custom = outer;
            return result;
        }
    }

    /// <summary>A type that cannot be saved. Null is refused too, so that the first save finds the mistake.</summary>
    internal sealed class RefusedMapper : Mapper
    {
        private readonly string message;

        public RefusedMapper(Type type, string why) : base(type) =>
            message = $"{Mappers.NameOf(type)} cannot be saved: {why}";

        public override object Create(Walk walk) => throw walk.Refuse(message);

        public override IntPtr Save(object? value, Walk walk) => throw walk.Refuse(message);

        protected override IntPtr SaveInstance(object value, Walk walk) => throw walk.Refuse(message);

        protected override object LoadInstance(IntPtr value, object? byDefault, Walk walk) =>
            throw walk.Refuse(message);
    }
}
