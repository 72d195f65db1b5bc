using System;
using System.Runtime.InteropServices;
using static Keepsake.Interop.Native;

namespace Keepsake.Interop
{
    /// <summary>Turns a ks_error into an exception.</summary>
    internal static class Errors
    {
        /// <summary>Throws unless a call succeeded. It frees <paramref name="error"/>.</summary>
        public static void Check(Status status, IntPtr error)
        {
            if (Take(status, error) is KeepsakeException failure)
                throw failure;
        }

        /// <summary>Why a call failed, or null. It frees <paramref name="error"/>.</summary>
        public static KeepsakeException? Take(Status status, IntPtr error)
        {
            if (status == Status.Ok)
                return null;
            KeepsakeException? failure = Copy(error);
            ks_error_free(error);
            return failure ?? new KeepsakeException(status, NameOf(status));
        }

        /// <summary>A copy of an error that stays the library's; null for none.</summary>
        public static KeepsakeException? Copy(IntPtr error)
        {
            if (error == IntPtr.Zero)
                return null;
            string message = Marshal.PtrToStringUTF8(ks_error_message(error));
            return new KeepsakeException(ks_error_status(error), message)
            {
                Reason = Marshal.PtrToStringUTF8(ks_error_reason(error)),
                Detail = SaveValue.ShareOrNull(ks_error_detail(error)),
            };
        }

        public static string NameOf(Status status) => Marshal.PtrToStringUTF8(ks_status_name(status));
    }
}
