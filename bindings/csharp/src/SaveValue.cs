using System;
using System.Collections.Generic;
using Keepsake.Interop;
using Keepsake.Mapping;
using static Keepsake.Interop.Native;

namespace Keepsake
{
    /// <summary>
    /// Saved data that has no C# type: a summary, or an old save in a migration. It never changes, so any
    /// thread may read it. A <c>place</c> is a JSON Pointer, such as <c>/bag/0</c>; "" is the whole value.
    /// </summary>
#pragma warning disable CA1001 // It is shared freely, as a string is, so it is left to the collector.
    public sealed unsafe class SaveValue
#pragma warning restore CA1001
    {
        private readonly ValueHandle handle;

        /// <summary>Takes over a reference.</summary>
        internal SaveValue(IntPtr value) => handle = new ValueHandle(Values.Made(value));

        /// <summary>An object with no members.</summary>
        public static SaveValue Empty { get; } = new SaveValue(ks_value_new_object());

        /// <summary>The keys of an object, in order. Any other value has none.</summary>
        public IReadOnlyList<string> Keys
        {
            get
            {
                var keys = new string[ks_value_kind(Pointer) == Kind.Object ? Values.Count(Pointer) : 0];
                for (int i = 0; i < keys.Length; i++)
                    keys[i] = Values.Text(ks_object_key(Pointer, i));
                GC.KeepAlive(this);
                return keys;
            }
        }

        /// <summary>Valid for as long as the caller keeps this value alive.</summary>
        internal IntPtr Pointer => handle.Pointer;

        /// <summary>Takes a snapshot of anything that can be saved, or of an anonymous object.</summary>
        /// <exception cref="KeepsakeException">Part of it cannot be saved. The message names the place.</exception>
        public static SaveValue From(object? value) =>
            new SaveValue(Walk.Save(value?.GetType() ?? typeof(object), value, inherits: false)).Weighed();

        /// <summary>Reads JSON, in which bytes are <c>{"$bytes": "base64"}</c>.</summary>
        /// <exception cref="KeepsakeException">It is not JSON.</exception>
        public static SaveValue Parse(string json)
        {
            byte[] text = Utf8.GetBytes(json);
            JsonStyle style = Style;
            IntPtr error = default, value;
            fixed (byte* start = text)
            {
                var span = new NativeSpan(start, text.Length);
                Errors.Check(ks_json_read(span, &style, out value, IntPtr.Zero, ref error), error);
            }
            return new SaveValue(value).Weighed();
        }

        /// <summary>
        /// Says how to save and load whatever is declared as <typeparamref name="T"/>, in every slot: a base
        /// class, say, or an asset that is saved by its id. Call it before loading.
        /// </summary>
        /// <param name="save">Runs on the thread that asks for a save. It is never given null.</param>
        /// <param name="load">Runs where the load does: in the background, on Keepsake's thread.</param>
        public static void Register<T>(Func<T, SaveValue> save, Func<SaveValue, T> load)
        {
            if (save == null || load == null)
                throw new ArgumentNullException(save == null ? nameof(save) : nameof(load));
            Mappers.Register(typeof(T), value => save((T)value), value => load(value));
        }

        /// <summary>Whether there is such a place.</summary>
        public bool Has(string place)
        {
            bool has = ks_value_get(Pointer, Text(place)) != IntPtr.Zero;
            GC.KeepAlive(this);
            return has;
        }

        /// <summary>Loads a place as a <typeparamref name="T"/>, which may be <see cref="SaveValue"/>.</summary>
        /// <exception cref="KeepsakeException">There is no such place, or it does not fit the type.</exception>
        public T Get<T>(string place = "")
        {
            object? result = Walk.Load(typeof(T), ks_value_get(Pointer, Text(place)), place);
            GC.KeepAlive(this);
            return (T)result!;
        }

        /// <summary>Loads a place, or gives <paramref name="fallback"/> if there is none.</summary>
        /// <exception cref="KeepsakeException">The place does not fit the type.</exception>
        public T Get<T>(string place, T fallback) => Has(place) ? Get<T>(place) : fallback;

        /// <summary>A copy with one place set, and any missing parents made. <c>/bag/-</c> appends.</summary>
        /// <exception cref="KeepsakeException">The item cannot be saved, or the place cannot exist.</exception>
        public SaveValue With(string place, object? item)
        {
            byte[] pointer = Text(place);
            IntPtr added = Walk.Save(item?.GetType() ?? typeof(object), item, inherits: false);
            IntPtr root = Retain(), error = default;
            Status status = ks_value_set(ref root, pointer, added, ref error);
            var result = new SaveValue(root);
            Errors.Check(status, error);
            return result;
        }

        /// <summary>A copy that lacks one place, which this value may lack too.</summary>
        public SaveValue Without(string place)
        {
            byte[] pointer = Text(place);
            IntPtr root = Retain(), error = default;
            Status status = ks_value_unset(ref root, pointer, ref error);
            var result = new SaveValue(root);
            KeepsakeException? failure = Errors.Take(status, error);
            return failure == null || status == Status.Missing ? result : throw failure;
        }

        /// <summary>The value as JSON; or, if JSON cannot hold it, the reason in angle brackets.</summary>
        public override string ToString()
        {
            JsonStyle style = Style;
            NativeBuffer json = default;
            IntPtr error = default;
            KeepsakeException? failure = Errors.Take(ks_json_write(Pointer, &style, &json, ref error), error);
            GC.KeepAlive(this);
            string text = failure == null ? new NativeSpan(json.Data, json.Size).ToString() : $"<{failure.Message}>";
            ks_buffer_free(&json);
            return text;
        }

        private static JsonStyle Style => new JsonStyle { Size = (uint)sizeof(JsonStyle), Flags = JsonBytes };

        internal static SaveValue Share(IntPtr borrowed) => new SaveValue(ks_value_retain(borrowed));

        internal static SaveValue? ShareOrNull(IntPtr borrowed) =>
            borrowed == IntPtr.Zero ? null : Share(borrowed);

        /// <summary>A new reference, for a call that consumes one.</summary>
        internal IntPtr Retain()
        {
            IntPtr value = ks_value_retain(Pointer);
            GC.KeepAlive(this);
            return value;
        }

        /// <summary>For a value that may be large, and is not just a changed copy of another.</summary>
        internal SaveValue Weighed()
        {
            handle.Weigh();
            return this;
        }
    }
}
