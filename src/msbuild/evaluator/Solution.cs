using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using Microsoft.Build.Construction;
using Microsoft.Build.Evaluation;

namespace Td;

// Global properties, with their values escaped.
sealed class Globals : Dictionary<string, string>
{
    public Globals(IEnumerable<KeyValuePair<string, string>> values) : base(values, StringComparer.OrdinalIgnoreCase) { }

    public Globals With(string name, string value) => new(this) { [name] = ProjectCollection.Escape(value) };

    public Globals Without(params string[] names) =>
        new(this.Where(entry => !names.Contains(entry.Key, StringComparer.OrdinalIgnoreCase)));
}

// A .sln, .slnx or .slnf file under the chosen configuration: what MSBuild would hand to each project.
sealed class Solution
{
    public readonly string File;
    // The projects that the solution's own targets run on.
    public readonly List<string> Built = new();
    public readonly Dictionary<string, Globals> Members = new();
    public readonly Dictionary<string, List<string>> Dependencies = new();
    public readonly Globals Shared;
    public readonly string WebSite; // The name of an ASP.NET web site project, which has no project file; or null.

    public static bool IsOne(string path) => Path.GetExtension(path).ToLowerInvariant() is ".sln" or ".slnx" or ".slnf";

    public Solution(string entry, Globals globals)
    {
        File = entry;
        HashSet<string> filter = null;
        if (entry.EndsWith(".slnf", StringComparison.OrdinalIgnoreCase))
        {
            (File, filter) = ReadFilter(entry);
        }
        var file = SolutionFile.Parse(File);
        var folder = Path.GetDirectoryName(File);
        Shared = globals.With("BuildingSolutionFile", "true")
            .With("SolutionDir", folder + Path.DirectorySeparatorChar)
            .With("SolutionExt", Path.GetExtension(File))
            .With("SolutionFileName", Path.GetFileName(File))
            .With("SolutionName", Path.GetFileNameWithoutExtension(File))
            .With("SolutionPath", File);

        WebSite = file.ProjectsInOrder.FirstOrDefault(project => project.ProjectType == SolutionProjectType.WebProject)?.ProjectName;
        var chosen = Choose(file, globals);
        foreach (var project in file.ProjectsInOrder)
        {
            if (project.ProjectType is SolutionProjectType.SolutionFolder or SolutionProjectType.SharedProject
                    or SolutionProjectType.WebProject
                || !project.ProjectConfigurations.TryGetValue(chosen, out var configuration))
            {
                continue;
            }
            var path = Paths.Full(folder, project.AbsolutePath);
            Members[path] = Shared.With("Configuration", configuration.ConfigurationName)
                .With("Platform", configuration.PlatformName.Replace("Any CPU", "AnyCPU"));
            Dependencies[path] = project.Dependencies.Where(file.ProjectsByGuid.ContainsKey)
                .Select(id => Paths.Full(folder, file.ProjectsByGuid[id].AbsolutePath)).ToList();
            if (configuration.IncludeInBuild && filter?.Contains(path) != false)
            {
                Built.Add(path);
            }
        }
    }

    // Returns the paths from which MSBuild imports targets into the solution's own project, if they exist.
    public IEnumerable<string> GetImportCandidates()
    {
        var directory = Path.GetDirectoryName(File);
        var names = new[] { "before", "after" }.SelectMany(prefix => new[] { ".sln", ".slnx" }
            .Select(extension => $"{prefix}.{Path.GetFileNameWithoutExtension(File)}{extension}.targets"));
        return names.Select(name => Path.Combine(directory, name)).Concat(Paths.FolderAndParents(directory)
            .SelectMany(parent => new[] { "props", "targets" }.Select(extension => Path.Combine(parent, "Directory.Solution." + extension))));
    }

    static string Choose(SolutionFile file, Globals globals)
    {
        string Setting(string name) => globals.GetValueOrDefault(name) ?? Environment.GetEnvironmentVariable(name);
        var wanted = $"{Setting("Configuration") ?? file.GetDefaultConfigurationName()}|{Setting("Platform") ?? file.GetDefaultPlatformName()}";
        var names = file.SolutionConfigurations.Select(configuration => configuration.FullName).ToList();
        return names.Count == 0 ? wanted
            : names.Find(name => name.Equals(wanted, StringComparison.OrdinalIgnoreCase))
              ?? throw new UserError($"the solution has no configuration {wanted}; it has {string.Join(", ", names)}");
    }

    static (string, HashSet<string>) ReadFilter(string path)
    {
        try
        {
            var solution = Paths.ReadJson(path).GetProperty("solution");
            var file = Paths.Full(Path.GetDirectoryName(path), solution.GetProperty("path").GetString());
            var projects = solution.GetProperty("projects").EnumerateArray();
            return (file, projects.Select(project => Paths.Full(Path.GetDirectoryName(file), project.GetString())).ToHashSet());
        }
        catch (Exception error) when (error is KeyNotFoundException or InvalidOperationException)
        {
            throw new UserError($"{path} is not a solution filter: it needs solution.path and solution.projects");
        }
    }
}
