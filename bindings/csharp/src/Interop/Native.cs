using System;
using System.Runtime.InteropServices;
using System.Text;

namespace Keepsake.Interop
{
    /// <summary>
    /// The C API, under its own names. Text goes as UTF-8 and a C bool as a byte, so that every
    /// runtime marshals them alike.
    /// </summary>
    internal static unsafe class Native
    {
        // Not "keepsake": on Windows that file would be this assembly.
        private const string Library = "libkeepsake-1";
        private const CallingConvention C = CallingConvention.Cdecl;

        public const uint ContextGameThread = 1 << 2;
        public const uint SlotDeferred = 1 << 0;
        public const uint SaveNewGame = 1 << 0;
        public const uint ListLoad = 1 << 0;
        public const uint ListNewestFirst = 1 << 2;
        public const uint JsonBytes = 1 << 0;
        public const int WaitForever = -1;
        public const int MaxDepth = 127;

        /// <summary>Refuses half of a surrogate pair, which the usual encoding would replace.</summary>
        public static readonly Encoding Utf8 = new UTF8Encoding(false, throwOnInvalidBytes: true);

        /// <summary>An argument as a C string.</summary>
        public static byte[] Text(string text)
        {
            if (text == null)
                throw new ArgumentNullException(nameof(text), "A name, path or pointer is null.");
            if (text.Contains('\0'))
                throw new KeepsakeException(Status.Misuse, "a name, path or pointer cannot hold a NUL");
            return Utf8.GetBytes(text + '\0');
        }

        public static byte[]? TextOrNull(string? text) => text == null ? null : Text(text);

        [DllImport(Library, CallingConvention = C)]
        public static extern Status ks_error_status(IntPtr error);

        [DllImport(Library, CallingConvention = C)]
        public static extern IntPtr ks_error_reason(IntPtr error);

        [DllImport(Library, CallingConvention = C)]
        public static extern IntPtr ks_error_message(IntPtr error);

        [DllImport(Library, CallingConvention = C)]
        public static extern IntPtr ks_error_detail(IntPtr error);

        [DllImport(Library, CallingConvention = C)]
        public static extern void ks_error_free(IntPtr error);

        [DllImport(Library, CallingConvention = C)]
        public static extern Status ks_error_set(
            IntPtr* error, Status status, byte[]? reason, byte[] message);

        [DllImport(Library, CallingConvention = C)]
        public static extern void ks_error_attach(IntPtr* error, IntPtr detail);

        [DllImport(Library, CallingConvention = C)]
        public static extern IntPtr ks_status_name(Status status);

        [DllImport(Library, CallingConvention = C)]
        public static extern Status ks_buffer_append(NativeBuffer* buffer, byte[] data, nint size);

        [DllImport(Library, CallingConvention = C)]
        public static extern void ks_buffer_free(NativeBuffer* buffer);

        [DllImport(Library, CallingConvention = C)]
        public static extern IntPtr ks_value_new_null();

        [DllImport(Library, CallingConvention = C)]
        public static extern IntPtr ks_value_new_bool(byte truth);

        [DllImport(Library, CallingConvention = C)]
        public static extern IntPtr ks_value_new_i64(long number);

        [DllImport(Library, CallingConvention = C)]
        public static extern IntPtr ks_value_new_u64(ulong number);

        [DllImport(Library, CallingConvention = C)]
        public static extern IntPtr ks_value_new_f32(float number);

        [DllImport(Library, CallingConvention = C)]
        public static extern IntPtr ks_value_new_f64(double number);

        [DllImport(Library, CallingConvention = C)]
        public static extern IntPtr ks_value_new_text_span(NativeSpan text);

        [DllImport(Library, CallingConvention = C)]
        public static extern IntPtr ks_value_new_bytes(NativeSpan bytes);

        [DllImport(Library, CallingConvention = C)]
        public static extern IntPtr ks_value_new_object();

        [DllImport(Library, CallingConvention = C)]
        public static extern IntPtr ks_value_new_items(IntPtr* items, nint count);

        [DllImport(Library, CallingConvention = C)]
        public static extern IntPtr ks_value_new_pairs(IntPtr* pairs, nint count);

        [DllImport(Library, CallingConvention = C)]
        public static extern IntPtr ks_value_retain(IntPtr value);

        [DllImport(Library, CallingConvention = C)]
        public static extern void ks_value_release(IntPtr value);

        [DllImport(Library, CallingConvention = C)]
        public static extern Kind ks_value_kind(IntPtr value);

        [DllImport(Library, CallingConvention = C)]
        public static extern IntPtr ks_kind_name(Kind kind);

        [DllImport(Library, CallingConvention = C)]
        public static extern byte ks_value_to_bool(IntPtr value, byte* truth);

        [DllImport(Library, CallingConvention = C)]
        public static extern byte ks_value_to_i64(IntPtr value, long* number);

        [DllImport(Library, CallingConvention = C)]
        public static extern byte ks_value_to_u64(IntPtr value, ulong* number);

        [DllImport(Library, CallingConvention = C)]
        public static extern byte ks_value_to_f32(IntPtr value, float* number);

        [DllImport(Library, CallingConvention = C)]
        public static extern byte ks_value_to_f64(IntPtr value, double* number);

        [DllImport(Library, CallingConvention = C)]
        public static extern NativeSpan ks_value_span(IntPtr value);

        [DllImport(Library, CallingConvention = C)]
        public static extern nint ks_value_count(IntPtr value);

        [DllImport(Library, CallingConvention = C)]
        public static extern ulong ks_value_cost(IntPtr value);

        [DllImport(Library, CallingConvention = C)]
        public static extern IntPtr ks_value_at(IntPtr container, nint index);

        [DllImport(Library, CallingConvention = C)]
        public static extern byte ks_value_equal(IntPtr a, IntPtr b, uint equality);

        [DllImport(Library, CallingConvention = C)]
        public static extern IntPtr ks_value_get(IntPtr root, byte[] pointer);

        [DllImport(Library, CallingConvention = C)]
        public static extern Status ks_value_set(
            ref IntPtr root, byte[] pointer, IntPtr item, ref IntPtr error);

        [DllImport(Library, CallingConvention = C)]
        public static extern Status ks_value_unset(ref IntPtr root, byte[] pointer, ref IntPtr error);

        [DllImport(Library, CallingConvention = C)]
        public static extern IntPtr ks_object_key(IntPtr value, nint index);

        [DllImport(Library, CallingConvention = C)]
        public static extern IntPtr ks_object_get_span(IntPtr value, NativeSpan key);

        [DllImport(Library, CallingConvention = C)]
        public static extern Status ks_object_put_span(ref IntPtr value, NativeSpan key, IntPtr item);

        [DllImport(Library, CallingConvention = C)]
        public static extern Status ks_value_from_packed(Packed* packed, out IntPtr array, ref IntPtr error);

        [DllImport(Library, CallingConvention = C)]
        public static extern Packed* ks_value_packed(IntPtr value);

        [DllImport(Library, CallingConvention = C)]
        public static extern void ks_packed_copy(Packed* packed, byte* into, nint stride);

        [DllImport(Library, CallingConvention = C)]
        public static extern Status ks_value_from_struct(
            Layout* layout, void* from, out IntPtr value, ref IntPtr error);

        [DllImport(Library, CallingConvention = C)]
        public static extern Status ks_json_read(
            NativeSpan text, JsonStyle* style, out IntPtr value, IntPtr repeated, ref IntPtr error);

        [DllImport(Library, CallingConvention = C)]
        public static extern Status ks_json_write(
            IntPtr value, JsonStyle* style, NativeBuffer* into, ref IntPtr error);

        [DllImport(Library, CallingConvention = C)]
        public static extern Status ks_starter_manifest(
            byte[] title, IntPtr plugins, NativeBuffer* into, ref IntPtr error);

        [DllImport(Library, CallingConvention = C)]
        public static extern Status ks_context_open(
            byte[]? path, ContextOptions* options, out IntPtr context, ref IntPtr error);

        [DllImport(Library, CallingConvention = C)]
        public static extern Status ks_context_release(IntPtr context, IntPtr error);

        [DllImport(Library, CallingConvention = C)]
        public static extern Status ks_context_provide(
            ContextHandle context, byte[] name, IntPtr value, ref IntPtr error);

        [DllImport(Library, CallingConvention = C)]
        public static extern Status ks_context_provide_function(
            ContextHandle context, byte[] name, IntPtr function, IntPtr user, ref IntPtr error);

        [DllImport(Library, CallingConvention = C)]
        public static extern Status ks_context_poll(ContextHandle context, ref IntPtr error);

        [DllImport(Library, CallingConvention = C)]
        public static extern Status ks_context_flush(
            ContextHandle context, int milliseconds, ref IntPtr error);

        [DllImport(Library, CallingConvention = C)]
        public static extern Status ks_context_pin_unsaved(ContextHandle context, ref IntPtr error);

        [DllImport(Library, CallingConvention = C)]
        public static extern Status ks_context_save_async(
            ContextHandle context, byte[] target, IntPtr value, SaveOptions* options,
            IntPtr done, IntPtr user, ref IntPtr error);

        [DllImport(Library, CallingConvention = C)]
        public static extern Status ks_context_latest_async(
            ContextHandle context, byte[]? pattern, IntPtr done, IntPtr user, ref IntPtr error);

        [DllImport(Library, CallingConvention = C)]
        public static extern Status ks_context_list_async(
            ContextHandle context, byte[]? pattern, uint flags, IntPtr done, IntPtr user, ref IntPtr error);

        [DllImport(Library, CallingConvention = C)]
        public static extern Status ks_context_conflicts_async(
            ContextHandle context, byte[]? pattern, IntPtr done, IntPtr user, ref IntPtr error);

        [DllImport(Library, CallingConvention = C)]
        public static extern Status ks_context_erase(
            ContextHandle context, byte[] pattern, uint flags, out IntPtr report, ref IntPtr error);

        [DllImport(Library, CallingConvention = C)]
        public static extern Status ks_slot_open(
            ContextHandle context, byte[] name, SlotOptions* options, out IntPtr slot, ref IntPtr error);

        [DllImport(Library, CallingConvention = C)]
        public static extern Status ks_slot_close(IntPtr slot, ref IntPtr error);

        [DllImport(Library, CallingConvention = C)]
        public static extern Status ks_slot_release(IntPtr slot, IntPtr error);

        [DllImport(Library, CallingConvention = C)]
        public static extern IntPtr ks_slot_value(SlotHandle slot);

        [DllImport(Library, CallingConvention = C)]
        public static extern SlotState ks_slot_state(SlotHandle slot);

        [DllImport(Library, CallingConvention = C)]
        public static extern IntPtr ks_slot_problem(SlotHandle slot);

        [DllImport(Library, CallingConvention = C)]
        public static extern IntPtr ks_slot_meta(SlotHandle slot);

        [DllImport(Library, CallingConvention = C)]
        public static extern IntPtr ks_slot_rollback(SlotHandle slot);

        [DllImport(Library, CallingConvention = C)]
        public static extern IntPtr ks_slot_take_warnings(SlotHandle slot);

        [DllImport(Library, CallingConvention = C)]
        public static extern Status ks_slot_set_meta(
            SlotHandle slot, byte[] pointer, IntPtr item, ref IntPtr error);

        [DllImport(Library, CallingConvention = C)]
        public static extern Status ks_slot_load(SlotHandle slot, IntPtr read, IntPtr user, ref IntPtr error);

        [DllImport(Library, CallingConvention = C)]
        public static extern Status ks_slot_reload_async(SlotHandle slot, IntPtr done, IntPtr user, ref IntPtr error);

        [DllImport(Library, CallingConvention = C)]
        public static extern Status ks_slot_commit(SlotHandle slot, IntPtr value, ref IntPtr error);

        [DllImport(Library, CallingConvention = C)]
        public static extern Status ks_slot_commit_async(
            SlotHandle slot, IntPtr value, IntPtr done, IntPtr user, ref IntPtr error);

        [DllImport(Library, CallingConvention = C)]
        public static extern Status ks_slot_keep_mine_async(
            SlotHandle slot, IntPtr done, IntPtr user, ref IntPtr error);

        [DllImport(Library, CallingConvention = C)]
        public static extern Status ks_slot_write_summary_async(
            SlotHandle slot, byte[] pointer, IntPtr item, IntPtr done, IntPtr user, ref IntPtr error);

        [DllImport(Library, CallingConvention = C)]
        public static extern Status ks_slot_resolve_async(
            SlotHandle slot, byte[]? file, Choice choice, IntPtr done, IntPtr user, ref IntPtr error);

        [DllImport(Library, CallingConvention = C)]
        public static extern Status ks_slot_pin_async(
            SlotHandle slot, byte[]? label, IntPtr done, IntPtr user, ref IntPtr error);

        [DllImport(Library, CallingConvention = C)]
        public static extern Status ks_slot_unpin(SlotHandle slot, byte[] entry, ref IntPtr error);

        [DllImport(Library, CallingConvention = C)]
        public static extern Status ks_slot_restore(SlotHandle slot, byte[]? entry, ref IntPtr error);

        [DllImport(Library, CallingConvention = C)]
        public static extern Status ks_slot_reset(SlotHandle slot, IntPtr value, ref IntPtr error);

        [DllImport(Library, CallingConvention = C)]
        public static extern Status ks_slot_remove(SlotHandle slot, ref IntPtr error);

        [DllImport(Library, CallingConvention = C)]
        public static extern Status ks_slot_move(SlotHandle from, SlotHandle to, ref IntPtr error);

        [DllImport(Library, CallingConvention = C)]
        public static extern Status ks_history_list(SlotHandle slot, out IntPtr entries, ref IntPtr error);

        [DllImport(Library, CallingConvention = C)]
        public static extern Status ks_history_list_async(SlotHandle slot, IntPtr done, IntPtr user, ref IntPtr error);

        [DllImport(Library, CallingConvention = C)]
        public static extern Status ks_slot_restore_async(
            SlotHandle slot, byte[]? entry, IntPtr done, IntPtr user, ref IntPtr error);

        [DllImport(Library, CallingConvention = C)]
        public static extern Status ks_slot_is_current(SlotHandle slot, out byte isCurrent, ref IntPtr error);
    }
}
