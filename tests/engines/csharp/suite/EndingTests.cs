using System;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Threading;
using Keepsake;

/// <summary>A game that ends, or has its scripts reloaded, with saves under way and nothing disposed of.</summary>
internal sealed class EndingTests : Fixture
{
    private const int Interrupt = 2;

    private static bool IsMono => Type.GetType("Mono.Runtime") != null;

    /// <summary>What runs in the other process or domain.</summary>
    internal static int Child(string ending, string folder)
    {
        if (ending.StartsWith("failed-"))
            return FailAndEnd(ending, folder);
        if (ending == "interrupt")
            signal(Interrupt, IntPtr.Zero); // A shell's background job would ignore it.
        if (ending == "unity")
            StartUnity();
        Saves saves = Saves.Open("Game", folder);
        Slot<Progress> slot = saves.Slot<Progress>("save");
        void Save(int gold)
        {
            if (ending == "unheard")
                File.WriteAllText(folder + "/game", "a file, where the folder belongs");
            else
                _ = new Stall(saves, folder, TimeSpan.FromMilliseconds(200));
            slot.Value.Gold = gold;
            slot.SaveAsync();
            saves.LoadAsync<int>("stall");
        }
        Save(9);
        switch (ending)
        {
            case "exit":
                Environment.Exit(0);
                break;
            case "throw":
                throw new InvalidOperationException("a bug in the game");
            case "interrupt":
                _ = raise(Interrupt);
                Thread.Sleep(Timeout.Infinite);
                break;
            case "late":
                AppDomain.CurrentDomain.ProcessExit += (_, _) => Save(10);
                break;
            case "unity":
                UnityEngine.Application.Quit();
                StartUnity();
                saves = Saves.Open("Game", folder);
                slot = saves.Slot<Progress>("save");
                UnityEngine.Application.Quit();
                Save(10); // As from OnDestroy(), after which IL2CPP raises no event.
                Process.GetCurrentProcess().Kill();
                break;
        }
        return 0;
    }

    /// <summary>Each save of the slot "stale" is a conflict.</summary>
    private static int FailAndEnd(string ending, string folder)
    {
        Saves saves = Saves.Open("Game", folder);
        Slot<Progress> slot = saves.Slot<Progress>("save"), stale = saves.Slot<Progress>("stale");
        saves.SaveAsync("stale", new Progress { Gold = 1 }).Wait();
        stale.Value.Gold = 2;
        AppDomain.CurrentDomain.ProcessExit += (_, _) =>
        {
            if (ending == "failed-retry")
                stale.SaveAsync();
            slot.Value.Gold = 10;
            slot.Save();
        };
        switch (ending)
        {
            case "failed-retry":
                saves.Failed += _ => stale.SaveAsync();
                break;
            case "failed-exit":
                saves.Failed += _ => Environment.Exit(0);
                stale.SaveAsync();
                Thread.Sleep(Timeout.Infinite);
                break;
            case "failed-exit-late":
                Throws<KeepsakeException>(() => stale.Save());
                saves.Failed += _ => Environment.Exit(0);
                break;
            case "failed-slot":
                stale.SaveAsync();
                break;
            case "failed-menu":
                Directory.CreateDirectory(folder + "/game/menu.sav");
                Throws<AggregateException>(saves.SaveAsync("menu", stale.Value).Wait);
                Directory.Delete(folder + "/game/menu.sav");
                break;
        }
        return 0;
    }

    [DllImport("libc")]
    private static extern IntPtr signal(int number, IntPtr handler);

    [DllImport("libc")]
    private static extern int raise(int number);

    private static MethodInfo UnityStart => typeof(Saves).Assembly.GetType("Keepsake.UnityHooks")?
        .GetMethod("Start", BindingFlags.Static | BindingFlags.NonPublic);

    private static void StartUnity() => UnityStart.Invoke(null, null);

    /// <summary>Returns what it wrote to standard error.</summary>
    private string RunChild(string ending, bool succeeds = true)
    {
        var start = new ProcessStartInfo(Process.GetCurrentProcess().MainModule.FileName)
        {
            UseShellExecute = false,
            RedirectStandardError = true,
        };
        string program = IsMono ? $"\"{typeof(Runner).Assembly.Location}\" " : "";
        start.Arguments = $"{program}child {ending} \"{Folder}\"";
        using var child = Process.Start(start);
        string errors = child.StandardError.ReadToEnd();
        child.WaitForExit();
        Check(succeeds == (child.ExitCode == 0), $"it ended with {child.ExitCode}: {errors}");
        return errors;
    }

    public void ReturningFromMainFlushes()
    {
        Equal(RunChild("return"), "");
        Equal(Stored("/gold"), "9");
    }

    public void ExitingFlushes()
    {
        Equal(RunChild("exit"), "");
        Equal(Stored("/gold"), "9");
    }

    public void AnUnhandledExceptionFlushes()
    {
        Has(RunChild("throw", succeeds: false), "a bug in the game");
        Equal(Stored("/gold"), "9");
    }

    public void ASaveFromTheGamesOwnExitHandlerIsStored()
    {
        Equal(RunChild("late"), "");
        Equal(Stored("/gold"), "10");
    }

    private int UnsavedPins(string name) =>
        Saves.Slot<Progress>(name).History().Count(entry => entry.Cause == "unsaved");

    public void AFailedSlotIsPinnedAtExitAndStopsNoOther()
    {
        Has(RunChild("failed-slot"), "slot \"stale\"");
        Equal((Stored("/gold"), Stored("/gold", "stale"), UnsavedPins("stale")), ("10", "1", 1));
    }

    public void AFailedMenuSaveIsPinnedAtExitAndStopsNoOther()
    {
        Has(RunChild("failed-menu"), "slot \"menu\"");
        Equal((Stored("/gold"), UnsavedPins("menu")), ("10", 1));
    }

    public void AHandlerMayExit()
    {
        RunChild("failed-exit");
        Equal((Stored("/gold"), UnsavedPins("stale")), ("10", 1));
    }

    public void AHandlerMayExitWhileTheGameIsExiting()
    {
        RunChild("failed-exit-late");
        Equal(UnsavedPins("stale"), 1);
    }

    public void AHandlerThatRetriesAtExitEnds()
    {
        Has(RunChild("failed-retry"), "slot \"stale\"");
        Equal((Stored("/gold"), UnsavedPins("stale")), ("10", 2));
    }

#if !UNITY_PACKAGE
    public void CtrlCFlushes()
    {
        RunChild("interrupt", succeeds: false);
        Equal(Stored("/gold"), "9");
    }
#endif

    public void AFailureWithNoHandlerIsPrinted() => Has(RunChild("unheard"), "Keepsake: slot \"save\"");

#if UNITY_PACKAGE
    public void UnitysQuittingFlushesAndPlayModeStartsAfresh()
    {
        Equal(RunChild("unity", succeeds: false), "");
        Equal(Stored("/gold"), "10");
    }

    // Unity reloads scripts by unloading their domain, which only Mono can do.
    public void AScriptReloadLosesNothing()
    {
        for (int i = 0; i < 3; i++)
        {
            AppDomain scripts = AppDomain.CreateDomain("scripts");
            scripts.ExecuteAssembly(typeof(Runner).Assembly.Location, new[] { "child", "return", Folder });
            AppDomain.Unload(scripts);
            Collect();
            Equal(Stored("/gold"), "9");
            Saves.Erase("*");
        }
    }

    public void LinkXmlNamesRealTypes()
    {
        var link = System.Xml.Linq.XDocument.Load(Environment.GetEnvironmentVariable("UNITY_PACKAGE") + "/link.xml");
        Check(link.Descendants("type").Any());
        foreach (var type in link.Descendants("type"))
        {
            Type found = typeof(object).Assembly.GetType((string)type.Attribute("fullname")) ??
                new[] { typeof(Uri), typeof(Enumerable) }
                    .Select(known => known.Assembly.GetType((string)type.Attribute("fullname"))).First(x => x != null);
            Equal(found.Assembly.GetName().Name, (string)type.Parent.Attribute("fullname"));
        }
    }
#endif

    public void NothingIsUsedThatIl2cppForbids()
    {
        string names = System.Text.Encoding.ASCII.GetString(File.ReadAllBytes(typeof(Saves).Assembly.Location));
        Has(names, "System.Reflection\0");
        foreach (string name in new[] { "Reflection.Emit", "Linq.Expressions", "MakeGeneric", "Microsoft.CSharp" })
            Check(!names.Contains(name), name);

        const BindingFlags Hidden = BindingFlags.Static | BindingFlags.NonPublic;
        Delegate[] callbacks = typeof(Saves).Assembly.GetType("Keepsake.Interop.Callbacks").GetFields(Hidden)
            .Select(field => field.GetValue(null)).OfType<Delegate>().ToArray();
        Check(callbacks.Length > 0 && callbacks.All(callback => callback.Method.IsStatic &&
            callback.Method.GetCustomAttributes().Any(mark => mark.GetType().Name == "MonoPInvokeCallbackAttribute")));
    }
}
