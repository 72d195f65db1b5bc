using System;
using System.Runtime.InteropServices;
using static Keepsake.Interop.Native;

namespace Keepsake.Interop
{
    /// <summary>Owns a pointer of the library's. Each kind may be released on any thread, in any order.</summary>
    internal abstract class Handle : SafeHandle
    {
        protected Handle(IntPtr pointer) : base(IntPtr.Zero, ownsHandle: true) => SetHandle(pointer);

        public override bool IsInvalid => handle == IntPtr.Zero;
    }

    internal sealed class ContextHandle : Handle
    {
        public ContextHandle(IntPtr context) : base(context) { }

        protected override bool ReleaseHandle() => ks_context_release(handle, IntPtr.Zero) == Status.Ok;
    }

    internal sealed class SlotHandle : Handle
    {
        public SlotHandle(IntPtr slot) : base(slot) { }

        /// <summary>Closes the slot now, where a release would leave that to the next poll.</summary>
        public Status Close(ref IntPtr error)
        {
            SetHandleAsInvalid();
            return ks_slot_close(handle, ref error);
        }

        protected override bool ReleaseHandle() => ks_slot_release(handle, IntPtr.Zero) == Status.Ok;
    }

    internal sealed class ValueHandle : Handle
    {
        // A smaller value is not worth telling the collector of.
        private const ulong Large = 1 << 16;

        private long pressure;

        public ValueHandle(IntPtr value) : base(value) { }

        /// <summary>Valid for as long as the caller keeps this handle alive.</summary>
        public IntPtr Pointer => handle;

        /// <summary>Tells the collector how much native memory it would free with this handle.</summary>
        public void Weigh()
        {
            ulong cost = ks_value_cost(handle);
            if (cost < Large)
                return;
            pressure = (long)Math.Min(cost, int.MaxValue);
            GC.AddMemoryPressure(pressure);
        }

        protected override bool ReleaseHandle()
        {
            ks_value_release(handle);
            if (pressure > 0)
                GC.RemoveMemoryPressure(pressure);
            return true;
        }
    }
}
