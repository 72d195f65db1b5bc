// Suite NAME [PART]     run the tests, or those with PART in their names
// Suite write|read ...  see Travel
// Suite child ...       see EndingTests

using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Text;
using System.Threading.Tasks;
using Keepsake;

internal static class Runner
{
    private static int Main(string[] args)
    {
        if (args[0] == "child")
            return EndingTests.Child(args[1], args[2]);
        if (args[0] is "write" or "read" or "write-own" or "read-own")
            return Travel.Run(args);

        int passed = 0, failed = 0;
        foreach (MethodInfo test in typeof(Runner).Assembly.GetTypes()
            .Where(type => type.IsSubclassOf(typeof(Fixture)))
            .SelectMany(type => type.GetMethods().Where(method => method.DeclaringType == type))
            .Where(test => args.Length < 2 || test.Name.Contains(args[1])))
        {
            try
            {
                // A thread of its own, so that a deadlock fails with the test's name.
                Task running = Task.Factory.StartNew(() => Run(test), TaskCreationOptions.LongRunning);
                if (Task.WaitAny(new[] { running }, TimeSpan.FromMinutes(1)) < 0)
                {
                    Console.WriteLine($"FAILED {test.Name}: it hangs");
                    Process.GetCurrentProcess().Kill();
                }
                running.GetAwaiter().GetResult();
                passed++;
            }
            catch (Exception thrown)
            {
                Exception cause = thrown is TargetInvocationException ? thrown.InnerException : thrown;
                Console.WriteLine($"FAILED {test.Name}: {cause}");
                failed++;
            }
        }
        Console.WriteLine($"{args[0]}: {passed} passed, {failed} failed, 0 skipped");
        return failed == 0 && passed > 0 ? 0 : 1;
    }

    private static void Run(MethodInfo test)
    {
        using var fixture = (Fixture)Activator.CreateInstance(test.DeclaringType);
        (test.Invoke(fixture, null) as Task)?.GetAwaiter().GetResult();
    }
}

/// <summary>Each public method of a subclass is a test, with a folder of its own.</summary>
internal abstract class Fixture : IDisposable
{
    private Saves saves;

    protected string Folder { get; } =
        Directory.CreateDirectory(Path.Combine(Path.GetTempPath(), "keepsaké " + Guid.NewGuid())).FullName;

    protected ConcurrentQueue<KeepsakeException> Failures { get; } = new();

    protected ConcurrentQueue<string> Warnings { get; } = new();

    protected Saves Saves => saves ?? Launch();

    public void Dispose()
    {
        Close();
        Directory.Delete(Folder, recursive: true);
    }

    protected void Close()
    {
        saves?.Dispose();
        saves = null;
    }

    /// <summary>Starts the game again: with no manifest, or with these keys for every slot.</summary>
    protected Saves Launch(string slotKeys = null)
    {
        Close();
        string manifest = Path.Combine(Folder, "keepsake.json");
        if (slotKeys != null)
        {
            File.WriteAllText(manifest, Json("{'stores': {'disk': {'plugin': 'file', 'root': 'game'}}, " +
                "'slots': {'*': {'store': 'disk', 'name': '${slot}.sav', 'codec': 'cbor', " +
                "'filters': ['zstd', 'frame'], " + slotKeys + "}}}"));
        }
        saves = slotKeys == null ? Saves.Open("Game", Folder) : Saves.OpenManifest(manifest);
        saves.Failed += Failures.Enqueue;
        saves.Warned += Warnings.Enqueue;
        return saves;
    }

    protected string FileOf(string slot) => Path.Combine(Folder, "game", slot + ".sav");

    protected static string Json(string text) => text.Replace('\'', '"');

    /// <summary>Stores JSON, with ' for ", as another release or program would.</summary>
    protected void Store(string json, string slot = "save") =>
        Wait(Saves.SaveAsync(slot, SaveValue.Parse(Json(json))));

    protected SaveValue StoredValue(string slot = "save") => Wait(Saves.LoadAsync<SaveValue>(slot));

    protected string Stored(string place = "", string slot = "save") =>
        StoredValue(slot).Get<SaveValue>(place).ToString().Replace('"', '\'');

    protected T RoundTrip<T>(T value)
    {
        Wait(Saves.SaveAsync("save", value));
        return Wait(Launch().LoadAsync<T>("save"));
    }

    protected static void Wait(Task task) => task.GetAwaiter().GetResult();

    protected static T Wait<T>(Task<T> task) => task.GetAwaiter().GetResult();

    protected static void Check(bool truth, string what = "the condition does not hold")
    {
        if (!truth)
            throw new Exception(what);
    }

    protected static void Equal<T>(T actual, T expected) =>
        Check(EqualityComparer<T>.Default.Equals(actual, expected), $"expected {expected}, not {actual}");

    protected static void Same<T>(IEnumerable<T> actual, params T[] expected) =>
        Check(actual.SequenceEqual(expected),
            $"expected {string.Join(", ", expected)}, not {string.Join(", ", actual)}");

    protected static void Has(string text, string part) => Check(text.Contains(part), $"\"{text}\" lacks \"{part}\"");

    protected static T Throws<T>(Action action) where T : Exception
    {
        try
        {
            action();
        }
        catch (T thrown)
        {
            return thrown;
        }
        throw new Exception("nothing was thrown");
    }

    protected static KeepsakeException Fails(Status status, string part, Action action)
    {
        KeepsakeException failure = Throws<KeepsakeException>(action);
        Check(failure.Status == status, $"expected {status}, not {failure.Status}: {failure.Message}");
        Has(failure.Message, part);
        return failure;
    }

    protected static void Collect()
    {
        GC.Collect();
        GC.WaitForPendingFinalizers();
        GC.Collect();
    }

    protected Stall StallWriter() => new(Saves, Folder);
}

/// <summary>Keeps the writer's thread waiting for a save's lock, as another process might.</summary>
internal sealed class Stall
{
    private const int CloseOnExec = 0x80000, Exclusive = 2, Unlock = 8;

    private readonly int file;

    public Stall(Saves saves, string folder, TimeSpan? duration = null)
    {
        saves.SaveAsync("stall", 1).Wait();
        file = open(Encoding.UTF8.GetBytes(folder + "/game/.keepsake/stall.sav.lock\0"), CloseOnExec);
        if (flock(file, Exclusive) != 0)
            throw new IOException("the save's lock could not be taken");
        if (duration != null)
            Task.Delay(duration.Value).ContinueWith(_ => End());
        saves.SaveAsync("stall", 2);
    }

    public void End() => _ = flock(file, Unlock) | close(file);

    [DllImport("libc")]
    private static extern int open(byte[] path, int flags);

    [DllImport("libc")]
    private static extern int flock(int file, int operation);

    [DllImport("libc")]
    private static extern int close(int file);
}

public class Progress
{
    public int Gold;
    public List<string> Bag = new();
}
