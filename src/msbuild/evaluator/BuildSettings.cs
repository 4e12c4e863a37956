using System;
using System.Collections.Generic;
using System.Linq;
using System.Security.Cryptography;
using System.Text;
using Microsoft.Build.Evaluation;

namespace Td;

// The evaluated settings that decide what a build produces. A variable or a global property can change them while
// no file changes.
static class BuildSettings
{
    public static readonly string[] Properties =
    {
        "AssemblyName", "CheckForOverflowUnderflow", "DebugType", "DefineConstants", "Features", "InvariantGlobalization", "LangVersion",
        "NETCoreSdkVersion", "Nullable", "Optimize", "OutputType", "PlatformTarget", "RootNamespace", "RuntimeIdentifier", "SignAssembly",
        "TargetFramework", "TreatWarningsAsErrors",
    };
    public static readonly string[] ItemTypes = { "PackageReference", "PackageVersion", "RuntimeHostConfigurationOption" };
    static readonly string[] Metadata = { "Version", "VersionOverride", "Value" };

    public static IEnumerable<string> Read(Project project) => Properties.Select(project.GetPropertyValue)
        .Concat(ItemTypes.SelectMany(project.GetItems).SelectMany(item => Metadata.Select(item.GetMetadataValue).Prepend(item.EvaluatedInclude)));

    public static string ComputeChecksum(ProjectReader reader, string root)
    {
        var answer = reader.Answer;
        var values = reader.Settings.Concat(answer.Sources).Concat(answer.Copied).Concat(answer.BuildFiles).Concat(answer.References).Prepend(answer.Path);
        return Convert.ToHexString(SHA256.HashData(Encoding.UTF8.GetBytes(string.Join('\0', values).Replace(root, ""))), 0, 8);
    }
}
