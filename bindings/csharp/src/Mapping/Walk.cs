using System;
using System.Collections;
using System.Text;
using Keepsake.Interop;
using static Keepsake.Interop.Native;

namespace Keepsake.Mapping
{
    /// <summary>
    /// Where a conversion has got to, and the values that it has made and not yet put in a container. Each
    /// thread has one, so a game's registered function, which converts in its turn, carries on the same walk.
    /// </summary>
    internal sealed unsafe class Walk
    {
        // An object that is reached twice is saved twice, so a few of them can stand for any amount.
        private const long MostBytes = 1L << 30;
        private const int ContainerBytes = 256;
        private const int MostTextOnStack = 256;

        [ThreadStatic]
        private static Walk? current;

        private readonly Step[] steps = new Step[MaxDepth];
        private IntPtr[] held = new IntPtr[64];
        private Func<int, string>? nextPointerOf;
        private int nesting;
        private long bytes;

        // Whether the value is a game's, which will load as its own type, and not a summary or the like.
        private bool isLoadedAsSaved;

        /// <summary>How many steps lead from the top to the present place.</summary>
        public int Depth { get; private set; }

        /// <summary>How many values are held.</summary>
        public int Held { get; private set; }

        /// <summary>Whether the value is for a commit, which can give structs their unknown members back.</summary>
        public bool Inherits { get; private set; }

        /// <summary>Whether the load has met members that the game's types lack.</summary>
        public bool HasMetUnknown { get; set; }

        /// <summary>The registered functions that are converting, and the depth of their place.</summary>
        public (Mapper? Mapper, int Depth) Custom { get; set; }

        /// <summary>The place of a mistake, ready to begin a message.</summary>
        private string Place
        {
            get
            {
                var pointer = new StringBuilder();
                foreach (Step step in steps.AsSpan(0, Depth))
                {
                    pointer.Append(step.PointerOf?.Invoke(step.Index)
                        ?? ((step.Member?.Key ?? step.Key) is string key ? Escape(key) : $"/{step.Index}"));
                }
                return Depth == 0 ? "" : pointer.Append(": ").ToString();
            }
        }

        /// <summary>A new reference to a snapshot of <paramref name="value"/>.</summary>
        public static IntPtr Save(Type type, object? value, bool inherits) =>
            Run(Mappers.For(type), inherits, (walk, mapper) =>
            {
                // The function of a registered base class loads its subclasses in the usual way.
                walk.isLoadedAsSaved &= walk.Custom.Mapper?.Type is Type custom &&
                    custom != type && custom.IsAssignableFrom(type);
                return mapper.Save(value, walk);
            });

        /// <summary>The same for a slot's whole value, which gets back what <see cref="LoadSave"/> hid.</summary>
        public static IntPtr SaveWhole(Type type, object value, bool inherits) =>
            Run(Mappers.ForWhole(type), inherits, (walk, mapper) => walk.SaveWhole(mapper, value));

        private IntPtr SaveWhole(Mapper mapper, object value)
        {
            isLoadedAsSaved = true;
            IntPtr saved = mapper.Save(value, this);
            if (value is not IDictionary || mapper is not (DictionaryMapper or AnyMapper))
                return saved;
            int top = Held;
            Hold(saved);
            foreach (string own in new[] { Values.Version, Values.Removed })
            {
                if (ks_value_get(saved, Text(own)) != IntPtr.Zero)
                    throw Refuse($"{own}: this name is Keepsake's own");
            }
            IntPtr error = default;
            if (UnknownMembers.Of(value) is SaveValue note)
                Errors.Check(ks_value_set(ref held[top], Text(Values.Removed), note.Retain(), ref error), error);
            return ks_value_retain(held[top]);
        }

        /// <summary>Loads what was found at <paramref name="pointer"/>, which may be nothing.</summary>
        public static object? Load(Type type, IntPtr value, string pointer) =>
            Run(Mappers.For(type), false, (walk, mapper) =>
            {
                if (pointer != "")
                    walk.Push(new Step { PointerOf = _ => pointer });
                return value != IntPtr.Zero
                    ? mapper.Load(value, null, walk)
                    : throw walk.Refuse("there is no such place", Status.Missing);
            });

        /// <summary>Loads a slot's whole value. With nothing in it, that is a new one of the type.</summary>
        public static object LoadSave(Type type, IntPtr save) => Run(Mappers.ForWhole(type), false, (walk, mapper) =>
        {
            IntPtr value = save == IntPtr.Zero ? ks_value_new_object() : Values.Without(save, Values.Version);
            walk.Hold(value);

            // A class keeps a script's note as it does any unknown member, but a dictionary would show it.
            SaveValue? removed = mapper is DictionaryMapper or AnyMapper ? Values.RemovedOf(value) : null;
            if (removed != null)
                walk.Hold(value = Values.Without(value, Values.Removed));
            walk.HasMetUnknown = false;
            object result = ks_value_kind(value) == Kind.Object && ks_value_count(value) == 0
                ? Mappers.For(type).Create(walk)
                : mapper.Load(value, null, walk) ?? throw walk.Mismatch("a value", value);
            if (!type.IsInstanceOfType(result))
                throw walk.Refuse($"the game needs a {Mappers.NameOf(type)}, not a {Mappers.NameOf(result.GetType())}");
            if (removed != null)
                UnknownMembers.Set(result, removed);
            if (walk.HasMetUnknown)
                UnknownMembers.SetOrigin(result, SaveValue.Share(save).Weighed());
            return result;
        });

        private static T Run<T>(Mapper mapper, bool inherits, Func<Walk, Mapper, T> convert)
        {
            Walk walk = current ??= new Walk();
            var before = (walk.Depth, walk.Held, walk.Inherits, walk.Custom, walk.isLoadedAsSaved);
            try
            {
                walk.Inherits = inherits;
                if (++walk.nesting > MaxDepth)
                    throw walk.Refuse("registered functions call one another without end");
                return convert(walk, mapper);
            }
            catch (Exception thrown) when (thrown is not KeepsakeException)
            {
                throw KeepsakeException.From(thrown, walk.Place);
            }
            finally
            {
                walk.Drop(before.Held);
                walk.nextPointerOf = null;
                (walk.Depth, walk.Inherits, walk.Custom) = (before.Depth, before.Inherits, before.Custom);
                walk.isLoadedAsSaved = before.isLoadedAsSaved;
                if (--walk.nesting == 0)
                    walk.Forget();
                GC.KeepAlive(mapper); // It owns the native keys.
            }
        }

        private void Forget()
        {
            bytes = 0;
            Array.Clear(steps, 0, steps.Length);
        }

        public KeepsakeException Refuse(string why, Status status = Status.Invalid) =>
            new KeepsakeException(status, Place + why);

        public KeepsakeException Mismatch(string wanted, IntPtr found) =>
            Refuse($"the game needs {wanted}, not {Values.Describe(found)}");

        /// <summary>Steps into a container, whose first member or element is named next.</summary>
        /// <param name="owner">The game's object, if it could be met again further in.</param>
        /// <returns>The level of the step, for <see cref="At(int, int)"/>.</returns>
        public int Enter(object? owner = null)
        {
            Func<int, string>? pointerOf = nextPointerOf;
            nextPointerOf = null;
            for (int i = 0; owner != null && i < Depth; i++)
            {
                if (steps[i].Owner == owner)
                    throw Refuse($"this {Mappers.NameOf(owner.GetType())} contains itself, and a save cannot");
            }
            Charge(ContainerBytes);
            Push(new Step { Owner = owner, PointerOf = pointerOf });
            return Depth - 1;
        }

        /// <summary>Says how the next step spells an index, for items that are stored as something else.</summary>
        public void NameNextItems(Func<int, string> pointerOf) => nextPointerOf = pointerOf;

        /// <summary>A key as one step of a JSON Pointer.</summary>
        public static string Escape(string key) => "/" + key.Replace("~", "~0").Replace("/", "~1");

        public void At(int level, int index) => steps[level].Index = index;

        public void At(int level, string key) => steps[level].Key = key;

        public void At(int level, Member member) => steps[level].Member = member;

        /// <summary>Finds the default that a load would have for the place that is being saved.</summary>
        /// <returns>False if that cannot be told, or if the game's own code will load the place.</returns>
        public bool TryFindDefault(out object? byDefault)
        {
            byDefault = null;
            for (int i = 0; isLoadedAsSaved && i < Depth; i++)
            {
                if (steps[i].Member is not Member member)
                    byDefault = null;
                else if (!member.Record!.TryFindDefault(member, ref byDefault, this))
                    return false;
            }
            return isLoadedAsSaved;
        }

        public void Leave() => Depth--;

        private void Push(Step step)
        {
            if (Depth == steps.Length)
                throw Refuse($"a save cannot be nested more than {MaxDepth} deep", Status.TooLarge);
            steps[Depth++] = step;
        }

        /// <summary>Counts memory that the result will take.</summary>
        public void Charge(long size)
        {
            bytes += size;
            if (bytes > MostBytes)
            {
                throw Refuse(
                    "the value needs over 1 GiB; an object counts each time that it appears", Status.TooLarge);
            }
        }

        public IntPtr NewText(string text)
        {
            Charge(text.Length);
            try
            {
                if (text.Length > MostTextOnStack)
                    return Values.NewText(Utf8.GetBytes(text));
                int room = 3 * text.Length + 1;
                byte* utf8 = stackalloc byte[room];
                fixed (char* chars = text)
                    return ks_value_new_text_span(new NativeSpan(utf8, Utf8.GetBytes(chars, text.Length, utf8, room)));
            }
            catch (EncoderFallbackException)
            {
                throw Refuse("the text has half of a surrogate pair, so it is not Unicode");
            }
        }

        /// <summary>Takes over a reference, which is released if the walk fails.</summary>
        public void Hold(IntPtr value)
        {
            held[Held++] = Values.Made(value);
            if (Held == held.Length)
                Array.Resize(ref held, 2 * Held);
        }

        public IntPtr HeldAt(int position) => held[position];

        /// <summary>Releases the values held from <paramref name="start"/> on.</summary>
        public void Drop(int start)
        {
            while (Held > start)
                ks_value_release(held[--Held]);
        }

        /// <summary>Makes an array of the values held from <paramref name="start"/> on.</summary>
        public IntPtr NewArray(int start)
        {
            fixed (IntPtr* items = &held[start])
                return Values.Made(ks_value_new_items(items, Take(start)));
        }

        /// <summary>The same for keys and values in turn. See <see cref="Values.NewInheriting"/>.</summary>
        public IntPtr NewObject(int start, bool inherits = false)
        {
            if (!inherits || !Inherits)
            {
                fixed (IntPtr* pairs = &held[start])
                    return Values.Made(ks_value_new_pairs(pairs, Take(start) / 2));
            }
            int end = Held;
            Hold(Values.NewInheriting());
            for (int i = start; i < end; i += 2)
            {
                NativeSpan key = ks_value_span(held[i]);
                Errors.Check(ks_object_put_span(ref held[end], key, ks_value_retain(held[i + 1])), IntPtr.Zero);
            }
            IntPtr result = held[--Held];
            Drop(start);
            return result;
        }

        private int Take(int start)
        {
            int count = Held - start;
            Held = start;
            return count;
        }

        private struct Step
        {
            public string? Key;
            public Member? Member; // In a save, in place of the key.
            public int Index;
            public Func<int, string>? PointerOf;
            public object? Owner;
        }
    }
}
