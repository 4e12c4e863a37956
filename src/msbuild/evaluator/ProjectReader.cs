using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using Microsoft.Build.Evaluation;

namespace Td;

static class ProjectExtensions
{
    public static bool Is(this Project project, string property) =>
        project.GetPropertyValue(property).Trim().Equals("true", StringComparison.OrdinalIgnoreCase);

    // Empty if the property is.
    public static string PathOf(this Project project, string property) =>
        project.GetPropertyValue(property) is { Length: > 0 } value ? Paths.Full(project.DirectoryPath, value) : "";
}

// Gathers one project's files and references, over the evaluations of all its frameworks.
sealed class ProjectReader
{
    static readonly HashSet<string> SourceTypes = new(StringComparer.OrdinalIgnoreCase)
    {
        "Compile", "CompileBefore", "CompileAfter", "EmbeddedResource", "Resource", "AdditionalFiles", "EditorConfigFiles",
        "GlobalAnalyzerConfigFiles", "RazorComponent", "RazorGenerate", "Page", "ApplicationDefinition", "AvaloniaXaml",
        "AvaloniaResource", "MauiXaml", "Protobuf", "OpenApiReference",
    };
    static readonly HashSet<string> LooseTypes = new(StringComparer.OrdinalIgnoreCase) { "None", "Content" };
    static readonly HashSet<string> ReferenceTypes = new(StringComparer.OrdinalIgnoreCase) { "ProjectReference", "PackageReference", "Reference", "Analyzer" };
    static readonly HashSet<string> FilelessTypes = new(StringComparer.OrdinalIgnoreCase)
    {
        "AssemblyAttribute", "AssemblyMetadata", "InternalsVisibleTo", "PackageVersion", "Using", "SourceRoot", "Folder",
    };
    // Metadata that has a referenced project built otherwise than it is evaluated here.
    static readonly string[] Overrides = { "AdditionalProperties", "Properties", "SetConfiguration", "SetPlatform", "Targets" };
    static readonly string[] ProductDirectories =
        { "BaseIntermediateOutputPath", "IntermediateOutputPath", "BaseOutputPath", "OutputPath", "OutDir", "PublishDir", "PackageOutputPath" };
    static readonly HashSet<string> LoggingTasks = new(StringComparer.OrdinalIgnoreCase) { "Message", "Warning", "Error" };

    public readonly ProjectAnswer Answer = new();
    public readonly HashSet<string> References = new();
    public readonly Names OtherFiles = new();    // Named by items whose use is unknown.
    public readonly Names AssemblyNames = new(); // Referenced as files, not as projects.
    public readonly Names Read = new(), Listed = new();
    public readonly HashSet<string> TestedReferences = new(); // Of a traversal project.
    public readonly Names TestHooks = new();
    public readonly List<string> Settings = new();
    public RestoredPackages Packages;
    public string Difference; // How dotnet test treats the project otherwise than td's model, or null.
    readonly Paths paths;

    public ProjectReader(Paths paths, string path)
    {
        this.paths = paths;
        Answer.Path = paths.Relative(path);
    }

    public static bool IsKnown(string type) => SourceTypes.Contains(type) || LooseTypes.Contains(type) || ReferenceTypes.Contains(type);

    public static bool MayHoldFiles(string type) => !FilelessTypes.Contains(type);

    public void Add(Project project, List<BuildFile> files, Func<string, bool> isGenerated)
    {
        var ownFiles = files.Where(file => file.InRepository).ToList();
        ownFiles.ForEach(file => paths.Add(Answer.BuildFiles, file.Xml.FullPath));
        Answer.HasWritingTargets |= ownFiles.SelectMany(file => file.Xml.Targets).SelectMany(target => target.Tasks).Any(task => !LoggingTasks.Contains(task.Name))
            || project.GetPropertyValue("PreBuildEvent") + project.GetPropertyValue("PostBuildEvent") != "";
        Answer.HasCustomTargets |= Answer.HasWritingTargets || ownFiles.Any(file => file.Xml.Targets.Count > 0 || file.CallsFileFunction);
        Answer.ProductDirectories.UnionWith(ProductDirectories.Select(project.PathOf).Select(Path.TrimEndingDirectorySeparator)
            .Where(directory => paths.IsInside(directory) && !Paths.IsUnder(directory, project.DirectoryPath)).Select(paths.Relative));
        Settings.AddRange(BuildSettings.Read(project));
        if (Packages == null)
        {
            Packages = new RestoredPackages(project);
            Packages.LocalPackages.Where(file => !isGenerated(file)).ToList().ForEach(AddNamedInput);
            if (File.Exists(Packages.LockFile))
            {
                AddNamedInput(Packages.LockFile);
            }
            paths.Add(Read, Packages.LockFile);
        }

        var ownTypes = ownFiles.SelectMany(file => file.Items).Select(item => item.Element.ItemType).Where(MayHoldFiles)
            .ToHashSet(StringComparer.OrdinalIgnoreCase);
        foreach (var item in project.Items.Where(item => IsKnown(item.ItemType) || ownTypes.Contains(item.ItemType)))
        {
            AddItem(item, isGenerated);
        }
        files.ForEach(file => AddWildcards(project, file));
    }

    // Adds the files whose content the build reproduces in the assembly or its output directory.
    public void AddTargetFiles(Project project, TargetAnswer target)
    {
        foreach (var item in project.Items.Where(item => IsKnown(item.ItemType) && !ReferenceTypes.Contains(item.ItemType)))
        {
            var path = Paths.Full(project.DirectoryPath, item.EvaluatedInclude);
            var name = paths.Relative(path);
            if (item.ItemType.Equals("EmbeddedResource", StringComparison.OrdinalIgnoreCase) && Answer.Sources.Contains(name))
            {
                target.EmbeddedResources.Add(name);
            }
            if (Answer.Copied.Contains(name) && item.GetMetadataValue("CopyToOutputDirectory").ToLowerInvariant() is not ("" or "never"))
            {
                // The precedence of MSBuild's AssignTargetPath task.
                var destination = new[] { "TargetPath", "Link" }.Select(item.GetMetadataValue).FirstOrDefault(value => value != "")
                    ?? (Paths.IsUnder(project.DirectoryPath, path) ? Path.GetRelativePath(project.DirectoryPath, path) : Path.GetFileName(path));
                target.CopiedFiles.Add(new[] { name, destination.Replace('\\', '/') });
            }
        }
    }

    // Adds an input that is neither a source nor a copied file.
    void AddNamedInput(string path)
    {
        paths.Add(Answer.Globs, path);
        Answer.HasUntrackedInputs |= paths.ResolvesOutside(path);
    }

    void AddItem(ProjectItem item, Func<string, bool> isGenerated)
    {
        var path = Paths.Full(item.Project.DirectoryPath, item.EvaluatedInclude);
        var type = item.ItemType.ToLowerInvariant();
        if (type == "projectreference")
        {
            References.Add(path);
            Answer.HasCustomTargets |= Overrides.Any(name => item.GetMetadataValue(name) != "");
        }
        else if (type is "reference" or "analyzer")
        {
            var hint = item.GetMetadataValue("HintPath");
            AssemblyNames.Add(Path.GetFileName(hint == "" ? path : hint.Replace('\\', '/')));
            var file = hint == "" ? path : Paths.Full(item.Project.DirectoryPath, hint);
            if (File.Exists(file) && !isGenerated(file))
            {
                AddNamedInput(file);
            }
        }
        else if (type != "packagereference" && !isGenerated(path))
        {
            var isCopied = item.GetMetadataValue("CopyToOutputDirectory").ToLowerInvariant() is not ("" or "never");
            if (isCopied)
            {
                paths.Add(Answer.Copied, path);
            }
            // The compiler looks for analyzer settings in every directory above a source.
            if ((isCopied || !LooseTypes.Contains(type)) && type is not ("editorconfigfiles" or "globalanalyzerconfigfiles"))
            {
                Answer.HasUntrackedInputs |= paths.ResolvesOutside(path) && File.Exists(path);
            }
            // Razor files are Content until a target sorts them out.
            if (SourceTypes.Contains(type) || (type == "content" && Path.GetExtension(path) is ".razor" or ".cshtml"))
            {
                paths.Add(Answer.Sources, path);
            }
            else if (!LooseTypes.Contains(type))
            {
                paths.Add(OtherFiles, path);
            }
        }
    }

    // The wildcards themselves, for files that are gone or yet to come. Conditions and exclusions are left
    // out, so they match too much rather than too little.
    void AddWildcards(Project project, BuildFile file)
    {
        var folder = file.Xml.DirectoryPath;
        IEnumerable<string> Wildcards(string text, string from, bool withNames = false) =>
            project.ExpandString(text.Replace("$(MSBuildThisFileDirectory)", ProjectCollection.Escape(folder) + "/", StringComparison.OrdinalIgnoreCase))
                .Split(';', StringSplitOptions.TrimEntries).Where(part => (withNames && part != "") || part.IndexOfAny(new[] { '*', '?' }) >= 0)
                .Select(part => Paths.Full(from, part)).Where(paths.IsInside).Select(paths.Relative);

        foreach (var (item, expression) in file.Items.Where(item => file.InRepository || item.Expression.Value.Contains('*')))
        {
            var type = item.ItemType;
            var into = type.Equals("ProjectReference", StringComparison.OrdinalIgnoreCase) ? Listed
                : SourceTypes.Contains(type) || BuildFile.IsCopied(item) || (file.InRepository && MayHoldFiles(type) && !IsKnown(type)) ? Answer.Globs
                : null;
            // An update by name applies to a file that is created later.
            var wildcards = into == null ? Enumerable.Empty<string>()
                : Expanded(() => Wildcards(expression.Value, project.DirectoryPath, withNames: item.Update != "" && BuildFile.IsCopied(item)));
            into?.UnionWith(wildcards);
            // Items of any type may be turned into project references.
            Listed.UnionWith(wildcards.Where(wildcard => wildcard.EndsWith("proj", StringComparison.OrdinalIgnoreCase)));
        }
        foreach (var import in file.Imports.Where(import => import.InRepository))
        {
            Listed.UnionWith(Expanded(() => Wildcards(import.Value, folder)));
        }
    }

    // Text behind a false condition need not be valid, and then names no file.
    static IEnumerable<string> Expanded(Func<IEnumerable<string>> expand)
    {
        try
        {
            return expand().ToList();
        }
        catch (Microsoft.Build.Exceptions.InvalidProjectFileException)
        {
            return Enumerable.Empty<string>();
        }
    }
}
