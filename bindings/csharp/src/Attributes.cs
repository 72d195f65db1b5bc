using System;

namespace Keepsake
{
    /// <summary>Saves a field or property that is not public, or gives one its key in the save.</summary>
    [AttributeUsage(AttributeTargets.Field | AttributeTargets.Property)]
    public sealed class SavedAttribute : Attribute
    {
        /// <summary>Marks a member.</summary>
        /// <param name="key">Its key in the save. By default that is its name in camel case, with no prefix.</param>
        public SavedAttribute(string? key = null) => Key = key;

        /// <summary>The member's key in the save; null for the default.</summary>
        public string? Key { get; }
    }

    /// <summary>Leaves a field or property out of the save.</summary>
    [AttributeUsage(AttributeTargets.Field | AttributeTargets.Property)]
    public sealed class NotSavedAttribute : Attribute
    {
    }
}
