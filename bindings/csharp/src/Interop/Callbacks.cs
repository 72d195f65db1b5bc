using System;
using System.Runtime.InteropServices;
using System.Text;
using static Keepsake.Interop.Native;

namespace Keepsake.Interop
{
    /// <summary>IL2CPP makes a native entry point for a static method with an attribute of this name.</summary>
    [AttributeUsage(AttributeTargets.Method)]
    internal sealed class MonoPInvokeCallbackAttribute : Attribute
    {
        public MonoPInvokeCallbackAttribute(Type type) => Type = type;

        public Type Type { get; }
    }

    /// <summary>
    /// The functions that the library calls. Each is static, as IL2CPP demands, and finds its object
    /// through a GCHandle in the <c>user</c> pointer. No exception leaves one.
    /// </summary>
    internal static unsafe class Callbacks
    {
        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        private delegate void DestroyFn(IntPtr user);

        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        private delegate void DoneFn(IntPtr user, IntPtr result, IntPtr error);

        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        private delegate Status ValueFn(IntPtr user, IntPtr value, IntPtr error);

        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        private delegate Status ReadFn(IntPtr user, IntPtr path, IntPtr into, IntPtr error);

        // The pointers below last only as long as these delegates.
        private static readonly DestroyFn destroy = OnDestroy;
        private static readonly DoneFn done = OnDone;
        private static readonly ValueFn load = OnLoad;
        private static readonly ValueFn function = OnFunction;
        private static readonly ReadFn readFile = OnReadFile;

        public static readonly IntPtr Destroy = Marshal.GetFunctionPointerForDelegate(destroy);
        public static readonly IntPtr Done = Marshal.GetFunctionPointerForDelegate(done);
        public static readonly IntPtr Load = Marshal.GetFunctionPointerForDelegate(load);
        public static readonly IntPtr Function = Marshal.GetFunctionPointerForDelegate(function);
        public static readonly IntPtr ReadFile = Marshal.GetFunctionPointerForDelegate(readFile);

        [ThreadStatic]
        private static int depth;

        /// <summary>Whether this thread is in the game's part of a load, a migration or a merge.</summary>
        public static bool IsInGameCode => depth > 0;

        /// <summary>A <c>user</c> pointer, which <see cref="Destroy"/> or <see cref="Free"/> ends.</summary>
        public static IntPtr User(object target) => GCHandle.ToIntPtr(GCHandle.Alloc(target));

        public static void Free(IntPtr user) => GCHandle.FromIntPtr(user).Free();

        private static T Target<T>(IntPtr user) => (T)GCHandle.FromIntPtr(user).Target;

        [MonoPInvokeCallback(typeof(DestroyFn))]
        private static void OnDestroy(IntPtr user) => Free(user);

        [MonoPInvokeCallback(typeof(DoneFn))]
        private static void OnDone(IntPtr user, IntPtr result, IntPtr error) =>
            Target<Action<IntPtr, IntPtr>>(user)(result, error); // See Gate.Start(), which catches.

        [MonoPInvokeCallback(typeof(ValueFn))]
        private static Status OnLoad(IntPtr user, IntPtr value, IntPtr error) =>
            RunGameCode(error, () => Target<Action<IntPtr>>(user)(value));

        [MonoPInvokeCallback(typeof(ValueFn))]
        private static Status OnFunction(IntPtr user, IntPtr value, IntPtr error) => RunGameCode(error, () =>
        {
            var place = (IntPtr*)value;
            SaveValue result = Target<Func<SaveValue, SaveValue>>(user)(SaveValue.Share(*place))
                ?? throw new KeepsakeException(Status.Invalid, "the game's function returned null");
            ks_value_release(*place);
            *place = result.Retain();
        });

        [MonoPInvokeCallback(typeof(ReadFn))]
        private static Status OnReadFile(IntPtr user, IntPtr path, IntPtr into, IntPtr error) =>
            RunGameCode(error, () =>
            {
                byte[] bytes = Target<Func<string, byte[]?>>(user)(Marshal.PtrToStringUTF8(path))
                    ?? throw new KeepsakeException(Status.Missing, "there is no such file");
                Errors.Check(ks_buffer_append((NativeBuffer*)into, bytes, bytes.Length), IntPtr.Zero);
            });

        /// <summary>Runs the game's code, which may not use the saves meanwhile. Returns what it threw.</summary>
        public static Exception? RunGameCode(Action action)
        {
            depth++;
            try
            {
                action();
                return null;
            }
            catch (Exception thrown)
            {
                return thrown;
            }
            finally
            {
                depth--;
            }
        }

        private static Status RunGameCode(IntPtr error, Action action) =>
            RunGameCode(action) is Exception thrown ? Report((IntPtr*)error, thrown) : Status.Ok;

        private static Status Report(IntPtr* error, Exception thrown)
        {
            static byte[] Mended(string text) => Encoding.UTF8.GetBytes(text + '\0');
            try
            {
                KeepsakeException failure = KeepsakeException.From(thrown, "");
                byte[]? reason = failure.Reason == null ? null : Mended(failure.Reason);
                Status status = ks_error_set(error, failure.Status, reason, Mended(failure.Message));
                if (failure.Detail != null)
                    ks_error_attach(error, failure.Detail.Pointer);
                GC.KeepAlive(failure);
                return status;
            }
            catch (Exception)
            {
                return Status.Invalid; // Even an exception's message is the game's code.
            }
        }
    }
}
