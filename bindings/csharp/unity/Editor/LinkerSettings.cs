using System.IO;
using UnityEditor.Build;
using UnityEditor.Build.Reporting;
using UnityEditor.UnityLinker;

namespace Keepsake.Editor
{
    /// <summary>Unity does not look for a link.xml in a package, so a build is told of ours.</summary>
    internal sealed class LinkerSettings : IUnityLinkerProcessor
    {
        /// <inheritdoc/>
        public int callbackOrder => 0;

        /// <inheritdoc/>
        public string GenerateAdditionalLinkXmlFile(BuildReport report, UnityLinkerBuildPipelineData data) =>
            Path.GetFullPath("Packages/org.keepsake.saves/link.xml");
    }
}
