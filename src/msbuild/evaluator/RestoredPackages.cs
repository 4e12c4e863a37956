using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text.Json;
using System.Text.RegularExpressions;
using Microsoft.Build.Evaluation;

namespace Td;

// Reads from project.assets.json whether a later restore of the same project files could select other packages.
sealed class RestoredPackages
{
    public static readonly string[] Properties =
        { "RestoreLockedMode", "RestoreForceEvaluate", "NuGetLockFilePath", "RestoreSources", "RestoreAdditionalProjectSources" };

    // NuGet writes each range in normalized form: "[1.2.3, )", "[1.*, )", "(, 2.0.0]".
    static readonly Regex InclusiveMinimum = new(@"^\[([^,\]*]+)[,\]]");

    // NuGet selects the lowest version of a range, so a new release matters only if the range floats or its
    // minimum is not the selected version.
    public readonly bool HasUnpinnedRange;
    public readonly bool IsLocked;
    public readonly string LockFile;
    // The packages that come from a directory feed, where they can be replaced under the same version.
    public readonly List<string> LocalPackages = new();

    public RestoredPackages(Project project)
    {
        var namedLockFile = Path.Combine(project.DirectoryPath, $"packages.{project.GetPropertyValue("MSBuildProjectName").Replace(' ', '_')}.lock.json");
        LockFile = project.PathOf("NuGetLockFilePath") is { Length: > 0 } configured ? configured
            : File.Exists(namedLockFile) ? namedLockFile : Path.Combine(project.DirectoryPath, "packages.lock.json");
        IsLocked = project.Is("RestoreLockedMode") && !project.Is("RestoreForceEvaluate") && File.Exists(LockFile);

        var assetsFile = project.PathOf("ProjectAssetsFile");
        if (!File.Exists(assetsFile))
        {
            HasUnpinnedRange = project.GetItems("PackageReference").Count > 0;
            return;
        }
        var assets = Paths.ReadJson(assetsFile);
        var libraries = GetMembers(assets, "libraries").Where(library => GetText(library.Value, "type") == "package")
            .Select(library => library.Name).ToHashSet(StringComparer.OrdinalIgnoreCase);
        bool IsPinned(JsonProperty dependency) => GetText(dependency.Value, "target") == "Project"
            || (InclusiveMinimum.Match(GetText(dependency.Value, "version")) is { Success: true } minimum
                && (libraries.Contains($"{dependency.Name}/{minimum.Groups[1].Value}")
                    || !libraries.Any(library => library.StartsWith(dependency.Name + "/", StringComparison.OrdinalIgnoreCase))));
        var direct = GetMembers(assets, "project", "frameworks").SelectMany(framework => GetMembers(framework.Value, "dependencies"));
        var pinnedCentrally = GetMembers(assets, "centralTransitiveDependencyGroups").SelectMany(framework => GetMembers(framework.Value));
        // NU1602 and NU1603: a package's own dependency has no inclusive minimum, or the feed lacks that version.
        var hasApproximateMatch = assets.TryGetProperty("logs", out var logs)
            && logs.EnumerateArray().Any(log => GetText(log, "code") is "NU1602" or "NU1603");
        HasUnpinnedRange = hasApproximateMatch || !direct.Concat(pinnedCentrally).All(IsPinned);

        foreach (var feed in GetMembers(assets, "project", "restore", "sources").Select(source => source.Name).Where(Directory.Exists))
        {
            var fileNames = libraries.Select(library => library.Replace('/', '.') + ".nupkg").ToHashSet(StringComparer.OrdinalIgnoreCase);
            // A feed is flat, or has the layout id/version/file.
            var options = new EnumerationOptions { RecurseSubdirectories = true, MaxRecursionDepth = 2 };
            LocalPackages.AddRange(Directory.EnumerateFiles(feed, "*.nupkg", options).Where(file => fileNames.Contains(Path.GetFileName(file))));
        }
    }

    static IEnumerable<JsonProperty> GetMembers(JsonElement element, params string[] path)
    {
        foreach (var name in path)
        {
            element = element.ValueKind == JsonValueKind.Object && element.TryGetProperty(name, out var child) ? child : default;
        }
        return element.ValueKind == JsonValueKind.Object ? element.EnumerateObject() : Enumerable.Empty<JsonProperty>();
    }

    static string GetText(JsonElement element, string name) =>
        element.ValueKind == JsonValueKind.Object && element.TryGetProperty(name, out var value) ? value.ToString() : "";
}
