using System;
using System.Threading.Tasks;

namespace Keepsake.Interop
{
    /// <summary>Work that the writer's thread has been asked for. It is the <c>user</c> of the C call.</summary>
    internal sealed class Request
    {
        /// <summary>A C call that queues work, and gives <paramref name="user"/> to its callbacks.</summary>
        public delegate Status Call(IntPtr done, IntPtr user, ref IntPtr error);

        /// <summary>For a load: converts the save, on the thread that reads it.</summary>
        public Action<IntPtr>? Read { get; set; }

        /// <summary>Takes the result or the failure, inside the gate. It may queue more, but never wait.</summary>
        public Action<IntPtr, KeepsakeException?> Deliver { get; set; } = null!;

        /// <summary>Ends the request, whatever <see cref="Deliver"/> did. It is given what that threw.</summary>
        public Action<Exception?> End { get; set; } = null!;

        /// <summary>Its continuations never run inside the library's callback, where they could not save.</summary>
        public static TaskCompletionSource<T> NewPromise<T>() =>
            new TaskCompletionSource<T>(TaskCreationOptions.RunContinuationsAsynchronously);

        public void Finish(IntPtr result, IntPtr error)
        {
            Exception? thrown = null;
            try
            {
                Deliver(result, Errors.Copy(error));
            }
            catch (Exception exception)
            {
                thrown = exception;
            }
            End(thrown);
        }
    }
}
