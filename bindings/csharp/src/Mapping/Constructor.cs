using System;
using System.Linq;
using System.Reflection;

namespace Keepsake.Mapping
{
    /// <summary>
    /// A constructor whose parameters are saved members, as a record's are. An object made without one
    /// would lack its defaults, since the constructor is what runs the initialisers.
    /// </summary>
    internal sealed class Constructor
    {
        private readonly ConstructorInfo method;
        private readonly object?[] defaults;

        private Constructor(ConstructorInfo method, Member[] members)
        {
            this.method = method;
            ParameterInfo[] parameters = method.GetParameters();
            defaults = Array.ConvertAll(parameters, parameter => parameter.HasDefaultValue ? Type.Missing : null);
            Members = Array.ConvertAll(parameters, parameter => Array.Find<Member?>(members, member =>
                member!.IsCalled(parameter.Name ?? "") && parameter.ParameterType.IsAssignableFrom(member.Type)));
        }

        /// <summary>The member for each parameter; null for an optional one that has none.</summary>
        public Member?[] Members { get; }

        private bool Fits => Enumerable.Range(0, Members.Length).All(i => Members[i] != null || defaults[i] != null);

        public static ConstructorInfo[] AllOf(Type type) =>
            type.GetConstructors(BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic);

        /// <summary>The one that takes the most members; null if each needs something that is not saved.</summary>
        public static Constructor? Choose(Type type, Member[] members) => AllOf(type)
            .Select(method => new Constructor(method, members)).Where(each => each.Fits)
            .OrderByDescending(each => each.Members.Count(member => member != null)).FirstOrDefault();

        /// <summary>Each is its parameter's default, or else zero or null.</summary>
        public object?[] NewArguments() => (object?[])defaults.Clone();

        public object Invoke(object?[] arguments) => method.Invoke(arguments);
    }
}
