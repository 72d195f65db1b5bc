using System;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Reflection;
using Keepsake;

/// <summary>A game that ends, or has its scripts reloaded, with saves under way and nothing disposed of.</summary>
internal sealed class EndingTests : Fixture
{
    private static bool IsMono => Type.GetType("Mono.Runtime") != null;

    /// <summary>What runs in the other process or domain.</summary>
    internal static int Child(string ending, string folder)
    {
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
