// The few declarations of Unity's that the binding knows, since Unity itself cannot be had in CI.

using System;
using System.Collections.Generic;

namespace UnityEngine
{
    public struct Vector2 { public float x, y; }

    public struct Vector3 { public float x, y, z; }

    public struct Vector4 { public float x, y, z, w; }

    public struct Quaternion { public float x, y, z, w; }

    public struct Color { public float r, g, b, a; }

    public struct Color32 { public byte r, g, b, a; }

    public class Object { public string name; }

    public sealed class GameObject : Object { }

    public sealed class SerializeField : Attribute { }

    public enum RuntimeInitializeLoadType { SubsystemRegistration }

    public sealed class RuntimeInitializeOnLoadMethodAttribute : Attribute
    {
        public RuntimeInitializeOnLoadMethodAttribute(RuntimeInitializeLoadType loadType) { }
    }

    public static class Application
    {
        public static event Action quitting;

        public static string persistentDataPath { get; set; }

        public static void Quit() => quitting?.Invoke();
    }

    public static class Debug
    {
        public static readonly List<string> Errors = new();

        public static void LogError(object message) => Errors.Add((string)message);

        public static void LogWarning(object message) { }
    }
}

namespace UnityEditor.Build.Reporting
{
    public sealed class BuildReport { }
}

namespace UnityEditor.UnityLinker
{
    public sealed class UnityLinkerBuildPipelineData { }
}

namespace UnityEditor.Build
{
    public interface IUnityLinkerProcessor
    {
        int callbackOrder { get; }

        string GenerateAdditionalLinkXmlFile(
            Reporting.BuildReport report, UnityLinker.UnityLinkerBuildPipelineData data);
    }
}
