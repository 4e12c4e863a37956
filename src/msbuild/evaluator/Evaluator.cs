using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using Microsoft.Build.Definition;
using Microsoft.Build.Evaluation;
using Microsoft.Build.Evaluation.Context;
using Microsoft.Build.Exceptions;

namespace Td;

// Walks from the entry over every reference, evaluating each project as the user's command would.
sealed class Evaluator
{
    static readonly string[] SettingsFiles = { "global.json", "nuget.config", "NuGet.config", "NuGet.Config", "Directory.Build.rsp" };
    static readonly string[] OutputFolders = { "BaseIntermediateOutputPath", "MSBuildProjectExtensionsPath", "BaseOutputPath", "OutputPath" };
    static readonly string[] AlsoAsked = { "TargetPath", "TargetFramework", "TargetFrameworks", "Platform", "GenerateAssemblyInfo" };

    readonly Request request;
    readonly Globals globals;
    readonly string framework;
    readonly bool usesTestingPlatform;
    readonly TestCommand testCommand;
    readonly Solution solution;
    readonly HashSet<string> entryProjects;
    readonly Paths paths;
    readonly Inputs inputs = new();
    readonly WatchedFileSystem fileSystem = new();
    readonly EvaluationContext context;
    readonly ProjectCollection collection = new();
    readonly ConcurrentDictionary<string, BuildFile> buildFiles = new();
    readonly ConcurrentDictionary<string, bool> generatedFolders = new();

    public Evaluator(Request request, IReadOnlyDictionary<string, string> commandLine)
    {
        this.request = request;
        paths = new Paths(request.Root);
        framework = new Globals(commandLine).GetValueOrDefault("TargetFramework", request.Framework);
        globals = new Globals(commandLine).Without("TargetFramework");
        usesTestingPlatform = request.UsesTestingPlatform;
        testCommand = new TestCommand(usesTestingPlatform);
        solution = Solution.IsOne(request.Entry) ? new Solution(request.Entry, globals) : null;
        entryProjects = solution?.Built.ToHashSet() ?? new() { request.Entry };
        context = EvaluationContext.Create(EvaluationContext.SharingPolicy.Shared, fileSystem);
    }

    public Answer Run()
    {
        var readers = ReadProjects();
        var fallbackReason = FindFallbackReason(readers.Values);
        Link(readers.Values);
        MarkUnpinnedProjects(readers);
        GatherInputs(readers);
        return new Answer
        {
            Entry = paths.Relative(request.Entry),
            Solution = solution == null ? "" : paths.Relative(solution.File),
            Projects = readers.Values.Select(reader => reader.Answer).ToList(),
            FallbackReason = fallbackReason,
            Inputs = inputs,
        };
    }

    // Evaluates the projects of the entry first, as a traversal project among them adds to them.
    SortedDictionary<string, ProjectReader> ReadProjects()
    {
        var readers = new SortedDictionary<string, ProjectReader>(StringComparer.Ordinal);
        for (var wave = entryProjects.ToList(); wave.Count > 0;)
        {
            foreach (var (path, reader) in wave.AsParallel().Select(path => (path, Read(path))).ToList())
            {
                readers.Add(path, reader);
            }
            foreach (var reader in wave.Select(path => readers[path]))
            {
                if (solution == null)
                {
                    entryProjects.UnionWith(reader.TestedReferences);
                }
                else if (reader.TestedReferences.FirstOrDefault(path => !entryProjects.Contains(path)) is { } outside)
                {
                    reader.Difference ??= $"tests {paths.Relative(outside)}, which the solution does not build";
                }
            }
            wave = entryProjects.Where(path => !readers.ContainsKey(path)).ToList();
            if (wave.Count == 0)
            {
                wave = readers.Values.SelectMany(reader => reader.References).Distinct().Where(path => !readers.ContainsKey(path)).ToList();
            }
        }
        return readers;
    }

    // Returns why dotnet test may run or reject something that the answer does not describe, or "".
    string FindFallbackReason(ICollection<ProjectReader> readers)
    {
        if (readers.FirstOrDefault(reader => reader.Difference != null) is { } different)
        {
            return $"{different.Answer.Path} {different.Difference}";
        }
        if (solution?.WebSite != null)
        {
            return $"the solution contains the web site project {solution.WebSite}";
        }
        var testProjects = readers.Where(reader => reader.Answer.Targets.Any(target => target.IsTest)).ToList();
        // A hook that a test project shares prepares its run. Any other may run tests of its own.
        foreach (var reader in readers.Except(testProjects))
        {
            if (reader.TestHooks.Except(testProjects.SelectMany(project => project.TestHooks)).FirstOrDefault() is { } hook)
            {
                return $"{reader.Answer.Path} is not a test project, but its target {hook} runs with VSTest";
            }
        }
        foreach (var file in solution?.GetImportCandidates() ?? Enumerable.Empty<string>())
        {
            if (paths.IsInside(file))
            {
                inputs.Read.Add(paths.Relative(file));
            }
            if (File.Exists(file))
            {
                var import = new Project(file, solution.Shared, null, collection, ProjectLoadSettings.IgnoreMissingImports);
                inputs.Read.UnionWith(import.Imports.Select(nested => nested.ImportedProject.FullPath).Where(paths.IsInside).Select(paths.Relative));
                if (testCommand.FindSolutionDifference(import) is { } difference)
                {
                    return $"{paths.Relative(file)} {difference}";
                }
            }
        }
        return testProjects.Count > 0 ? "" : $"td found no test project in {paths.Relative(request.Entry)}";
    }

    ProjectReader Read(string path)
    {
        var reader = new ProjectReader(paths, path);
        var answer = reader.Answer;
        answer.InEntry = entryProjects.Contains(path);
        // MSBuild builds a project that the solution does not list in that project's default configuration.
        var properties = solution == null ? globals
            : solution.Members.GetValueOrDefault(path) ?? solution.Shared.Without("Configuration", "Platform");

        var frameworks = new List<string>();
        Evaluate(path, properties, reader, (project, files) =>
        {
            if (project.GetPropertyValue("TargetFramework") == "")
            {
                frameworks.AddRange(project.GetPropertyValue("TargetFrameworks")
                    .Split(';', StringSplitOptions.TrimEntries | StringSplitOptions.RemoveEmptyEntries).Distinct());
            }
            if (frameworks.Count == 0)
            {
                AddTarget(reader, project, files);
            }
        });
        foreach (var name in frameworks)
        {
            Evaluate(path, properties.With("TargetFramework", name), reader, (project, files) => AddTarget(reader, project, files));
        }
        if (answer.Targets.Any(target => target.HoldsTests) && !answer.Targets.Any(target => target.IsTest))
        {
            throw new UserError($"{answer.Path} does not target {framework}, so dotnet test -f {framework} cannot run it");
        }
        // The VSTest target builds every project that has a list of frameworks, be it a test project or not.
        answer.BuiltByCommand = answer.Targets.Any(target => target.IsTest)
            || (answer.InEntry && frameworks.Count > 0 && framework == "" && !usesTestingPlatform);

        reader.References.UnionWith(solution?.Dependencies.GetValueOrDefault(path) ?? new());
        // A reference to a missing project is only a warning in a build.
        foreach (var missing in reader.References.Where(reference => !File.Exists(reference)).ToList())
        {
            reader.References.Remove(missing);
            reader.Read.Add(paths.Relative(missing));
        }
        return reader;
    }

    void Evaluate(string path, Globals properties, ProjectReader reader, Action<Project, List<BuildFile>> use)
    {
        Project project;
        try
        {
            project = Project.FromFile(path, new ProjectOptions
            {
                GlobalProperties = properties,
                ProjectCollection = collection,
                EvaluationContext = context,
                // A reference may be conditional on a target, and then is never loaded.
                LoadSettings = reader.Answer.InEntry ? ProjectLoadSettings.Default : ProjectLoadSettings.IgnoreMissingImports,
            });
        }
        catch (InvalidProjectFileException error)
        {
            reader.Difference ??= $"cannot be evaluated ({error.ErrorCode}: {error.BaseMessage.TrimEnd('.')})";
            return;
        }
        var notOwn = OutputFolders.Select(project.PathOf).Where(folder => !Paths.IsUnder(folder, project.DirectoryPath))
            .Concat(InstalledFolders(project)).ToList();
        notOwn.ForEach(folder => generatedFolders[folder] = true);
        bool IsGenerated(string file) => notOwn.Exists(folder => Paths.IsUnder(folder, file));

        var files = project.Imports.Select(import => import.ImportedProject).Prepend(project.Xml)
            .Select(xml => buildFiles.GetOrAdd(xml.FullPath, file => new BuildFile(xml, paths.IsInside(file) && !IsGenerated(file)))).ToList();
        if (files.Exists(file => !file.InRepository && !IsGenerated(file.Xml.FullPath)))
        {
            inputs.Repeatable = false;
            reader.Answer.HasUntrackedInputs = true;
        }
        if (reader.Answer.InEntry)
        {
            var isTraversal = testCommand.IsTraversal(project);
            reader.Difference ??= isTraversal ? testCommand.FindTraversalDifference(project) : testCommand.FindDifference(project, files);
            reader.TestedReferences.UnionWith(isTraversal ? testCommand.GetTestedReferences(project).Where(File.Exists) : Enumerable.Empty<string>());
            reader.TestHooks.UnionWith(testCommand.GetActiveHooks(project));
        }
        reader.Add(project, files, IsGenerated);
        use(project, files);
        collection.UnloadProject(project);
    }

    static IEnumerable<string> InstalledFolders(Project project) =>
        project.GetPropertyValue("NuGetPackageFolders").Split(';').Append(project.PathOf("NetCoreRoot"))
            .Append(Paths.Full(project.PathOf("MSBuildToolsPath"), "../.."))
            .Append(Environment.GetEnvironmentVariable("NUGET_PACKAGES") ?? "")
            .Append(Path.Combine(Environment.GetFolderPath(Environment.SpecialFolder.UserProfile), ".nuget"));

    void AddTarget(ProjectReader reader, Project project, List<BuildFile> files)
    {
        var target = new TargetAnswer
        {
            Framework = project.GetPropertyValue("TargetFramework"),
            Assembly = project.PathOf("TargetPath") is { Length: > 0 } assembly ? paths.Relative(assembly) : "",
        };
        target.Packages.UnionWith(project.GetItems("PackageReference").Select(item => item.EvaluatedInclude.ToLowerInvariant()));
        // Without its packages, a test project would pass for a library.
        if (reader.Answer.InEntry && target.Packages.Count > 0 && project.PathOf("ProjectAssetsFile") is { Length: > 0 } assets && !File.Exists(assets))
        {
            throw new UserError($"{reader.Answer.Path} is not restored; run dotnet restore, or leave out --no-restore and --no-build");
        }
        // TestingPlatformDotnetTestSupport replaces the VSTest target with one that asks for no IsTestProject.
        var isApplication = project.Is("IsTestingPlatformApplication") && (usesTestingPlatform || project.Is("TestingPlatformDotnetTestSupport"));
        target.HoldsTests = reader.Answer.InEntry && !testCommand.IsTraversal(project) && (project.Is("IsTestProject") || isApplication);
        target.IsTest = target.HoldsTests && (framework == "" || framework.Equals(target.Framework, StringComparison.OrdinalIgnoreCase));
        foreach (var name in request.Properties.Where(name => project.GetPropertyValue(name) != ""))
        {
            target.Properties[name] = project.GetPropertyValue(name);
        }
        target.DeclaredVersion = DeclaredVersion.Of(project, files, target.Packages, paths, reader.Read);
        target.Stamps = Stamps.In(files);
        reader.AddTargetFiles(project, target);
        reader.Answer.Targets.Add(target);
    }

    // Ties that show only once every project is known.
    void Link(ICollection<ProjectReader> readers)
    {
        var claimed = readers.SelectMany(reader => reader.Answer.Sources.Concat(reader.Answer.BuildFiles)).ToHashSet();
        var producers = readers.SelectMany(reader => reader.Answer.Targets.Select(target => (target.Assembly, reader.Answer.Path)))
            .ToLookup(output => Path.GetFileName(output.Assembly), output => output.Path);
        foreach (var reader in readers)
        {
            var answer = reader.Answer;
            answer.References.UnionWith(reader.References.Select(paths.Relative));
            answer.References.UnionWith(reader.AssemblyNames.SelectMany(name => producers[name]).Where(path => path != answer.Path));
            // An item of unknown use claims no file by itself, but keeps another project from claiming it alone.
            answer.Sources.UnionWith(reader.OtherFiles.Where(claimed.Contains));
            answer.Globs.UnionWith(reader.OtherFiles.Where(file => !claimed.Contains(file) && File.Exists(Paths.Full(request.Root, file))));
            answer.SettingsChecksum = BuildSettings.ComputeChecksum(reader, request.Root);
        }
    }

    // Each project resolves the version ranges of all its references again, under its own lock file.
    void MarkUnpinnedProjects(IDictionary<string, ProjectReader> readers)
    {
        foreach (var (path, reader) in readers.Where(entry => entry.Value.Packages is { IsLocked: false }))
        {
            var closure = BuildFile.Closure(new[] { path }, project => readers[project].References);
            if (closure.Any(project => readers[project].Packages is { HasUnpinnedRange: true }))
            {
                reader.Answer.HasUntrackedInputs = true;
                // Another version of a package may import other properties and targets.
                inputs.Repeatable = false;
            }
        }
    }

    void GatherInputs(IDictionary<string, ProjectReader> readers)
    {
        foreach (var reader in readers.Values)
        {
            inputs.Read.UnionWith(reader.Read.Concat(reader.Answer.BuildFiles));
            inputs.Listed.UnionWith(reader.Listed);
        }
        inputs.Repeatable &= !inputs.Read.Remove(DeclaredVersion.UnknownFile);

        var entries = new[] { request.Entry, solution?.File ?? request.Entry };
        var folders = readers.Keys.Concat(entries).Select(Path.GetDirectoryName).Append(request.Directory)
            .SelectMany(Paths.FolderAndParents).Where(paths.IsInside).Distinct();
        inputs.Read.UnionWith(folders.SelectMany(folder => SettingsFiles.Select(name => Path.Combine(folder, name))).Concat(entries).Select(paths.Relative));

        // What the build writes comes and goes.
        var generated = generatedFolders.Keys.Select(Path.TrimEndingDirectorySeparator).ToHashSet();
        generated.Add(Path.Combine(request.Root, ".git"));
        inputs.Probed.UnionWith(fileSystem.Probed.Keys.Where(Path.IsPathRooted).Select(path => Path.TrimEndingDirectorySeparator(Paths.Full(request.Root, path)))
            .Where(path => paths.IsInside(path) && !Paths.FolderAndParents(path).Where(paths.IsInside).Any(generated.Contains))
            .Select(paths.Relative).Where(path => !inputs.Read.Contains(path)));
        inputs.TraceNames(buildFiles.Values, request.Properties.Concat(AlsoAsked),
            TestCommand.Properties.Concat(RestoredPackages.Properties).Concat(BuildSettings.Properties));
    }
}
