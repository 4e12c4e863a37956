using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using Microsoft.Build.Evaluation;
using Microsoft.Build.Execution;

namespace Td;

// What `dotnet test` does with the projects of its entry. Each Find method returns a sentence that describes
// how it may differ from td's model, or null if it cannot.
sealed class TestCommand
{
    public static readonly string[] Properties =
        { "IsTraversal", "InnerVSTestTargets", "TraversalSkipUnsupportedProjects", "EnableDynamicPlatformResolution" };

    static readonly string[] TestFlags = { "IsTestProject", "IsTestingPlatformApplication" };
    static readonly string[] VSTestTargets =
        { "VSTest", "_VSTestConsole", "_VSTestMSBuild", "BuildProject", "DispatchToInnerBuildsWithVSTestTarget" };
    // ProjectReference metadata that changes the global properties or the targets of the referenced project.
    static readonly string[] ReferenceOverrides =
    {
        "AdditionalProperties", "Properties", "SetConfiguration", "SetPlatform", "SetTargetFramework", "Configuration", "Platform",
        "UndefineProperties", "GlobalPropertiesToRemove", "Targets",
    };
    const string TraversalCondition = "'%(ProjectReference.Test)'!='false'";
    const string TraversalProperties =
        "%(ProjectReference.SetConfiguration);%(ProjectReference.SetPlatform);%(ProjectReference.SetTargetFramework)";

    readonly bool usesTestingPlatform;

    public TestCommand(bool usesTestingPlatform) => this.usesTestingPlatform = usesTestingPlatform;

    // The target that dotnet invokes on each project of the entry.
    string EntryTarget => usesTestingPlatform ? "_MTPBuild" : "VSTest";

    public bool IsTraversal(Project project) => usesTestingPlatform
        ? project.Is("IsTraversal") && GetSdkMajorVersion(project) >= 11
        : project.Targets.TryGetValue("VSTest", out var target) && target.Children.Count == 1 && target.Tasks.Any(ForwardsVSTest);

    // Returns the references that the traversal project forwards the test run to.
    public IEnumerable<string> GetTestedReferences(Project project)
    {
        var honorsTestMetadata = !usesTestingPlatform && project.Targets["VSTest"].Tasks.Single().Condition != "";
        return project.GetItems("ProjectReference").Where(item => !(honorsTestMetadata && IsFalse(item.GetMetadataValue("Test"))))
            .Select(item => Paths.Full(project.DirectoryPath, item.EvaluatedInclude));
    }

    public string FindTraversalDifference(Project project)
    {
        foreach (var item in project.GetItems("ProjectReference"))
        {
            var name = IsFalse(item.GetMetadataValue("Build")) ? "Build"
                : ReferenceOverrides.FirstOrDefault(metadata => item.GetMetadataValue(metadata).Trim(';', ' ') != "");
            if (name != null)
            {
                return $"sets the metadata {name} on its reference to {Path.GetFileName(item.EvaluatedInclude)}";
            }
            if (!File.Exists(Paths.Full(project.DirectoryPath, item.EvaluatedInclude)))
            {
                return $"references {item.EvaluatedInclude}, which does not exist";
            }
        }
        if (usesTestingPlatform)
        {
            return null;
        }
        if (new[] { "TraversalSkipUnsupportedProjects", "EnableDynamicPlatformResolution" }.FirstOrDefault(project.Is) is { } property)
        {
            return $"sets {property}, which changes its references during the build";
        }
        bool IsStandard(ProjectTargetInstance target) =>
            IsInSdk(project, target) || target.FullPath.Contains("/microsoft.build.traversal/", StringComparison.OrdinalIgnoreCase);
        var forwarder = project.Targets["VSTest"];
        if (!IsStandard(forwarder) && (forwarder.Condition != "" || forwarder.DependsOnTargets.Trim() is not ("" or "Build")))
        {
            return "has a VSTest target with its own Condition or DependsOnTargets";
        }
        var editor = project.Targets.Values.FirstOrDefault(target => !IsStandard(target)
            && target.Children.OfType<ProjectItemGroupTaskInstance>().SelectMany(group => group.Items)
                .Any(item => IsSameName(item.ItemType, "ProjectReference")));
        return editor == null ? null : $"changes its ProjectReference items in the target {editor.Name}";
    }

    // For an outer or inner evaluation of a project that is not a traversal project.
    public string FindDifference(Project project, List<BuildFile> files)
    {
        if (!project.Targets.ContainsKey(EntryTarget))
        {
            return $"has no {EntryTarget} target";
        }
        if (TestFlags.FirstOrDefault(name => project.GetPropertyValue(name).ToLowerInvariant() is not ("" or "true" or "false")) is { } flag)
        {
            return $"sets {flag} to a value other than true or false";
        }
        var definitions = files.Where(file => file.InRepository).SelectMany(file => file.Properties)
            .ToLookup(property => property.Name, property => property.Expression, StringComparer.OrdinalIgnoreCase);
        // dotnet test passes these as global properties, and td's evaluation does not.
        var testProperty = BuildFile.Closure(TestFlags, name => definitions[name].SelectMany(text => text.ValueNames.Concat(text.ConditionNames)))
            .FirstOrDefault(name => name.StartsWith("VSTest", StringComparison.OrdinalIgnoreCase));
        if (testProperty != null)
        {
            return $"derives IsTestProject from {testProperty}";
        }
        return usesTestingPlatform ? FindPlatformDifference(project) : FindVSTestDifference(project);
    }

    // Returns the targets of the repository or a package that run before or after this project's VSTest target.
    public IEnumerable<string> GetActiveHooks(Project project)
    {
        var hooks = project.Targets.Values
            .Where(target => !usesTestingPlatform && HooksEntryTarget(target) && !IsInSdk(project, target) && !IsInPlatformPackage(target)).ToList();
        var instance = hooks.Exists(hook => hook.Condition != "") ? project.CreateProjectInstance() : null;
        return hooks.Where(hook => hook.Condition == "" || instance.EvaluateCondition(hook.Condition)).Select(hook => hook.Name).ToList();
    }

    // For a file that MSBuild imports into the solution's own project.
    public string FindSolutionDifference(Project import) =>
        import.Targets.Values.FirstOrDefault(target => IsSameName(target.Name, EntryTarget) || HooksEntryTarget(target)) is { } hook
            ? $"adds the target {hook.Name} to the solution's test run" : null;

    static string FindPlatformDifference(Project project)
    {
        if (project.Is("IsTestProject") && !project.Is("IsTestingPlatformApplication") && !IsOuterBuild(project))
        {
            return "is a VSTest project, but the test runner is Microsoft.Testing.Platform";
        }
        return IsInSdk(project, project.Targets["_MTPBuild"]) ? null : "overrides the _MTPBuild target";
    }

    static string FindVSTestDifference(Project project)
    {
        var isApplication = project.Is("IsTestingPlatformApplication");
        bool HasErrorTask(string name) => project.Targets.TryGetValue(name, out var target) && target.Tasks.Any(task => task.Name == "Error");
        if (isApplication && !IsOuterBuild(project) && GetSdkMajorVersion(project) >= 10 && HasErrorTask("_MTPBeforeVSTest"))
        {
            return "is a Microsoft.Testing.Platform application, but the test runner is VSTest";
        }
        var entryTarget = project.Targets["VSTest"];
        if (IsInPlatformPackage(entryTarget))
        {
            return !isApplication && (HasErrorTask("VSTest") || !project.Is("IsTestProject"))
                ? "sets TestingPlatformDotnetTestSupport but not IsTestingPlatformApplication" : null;
        }
        // An empty target is the usual way to exclude a project of another type.
        if (entryTarget.Children.Count == 0 && entryTarget.DependsOnTargets.Trim() == "" && !project.Is("IsTestProject"))
        {
            return null;
        }
        if (VSTestTargets.FirstOrDefault(name => project.Targets.TryGetValue(name, out var target) && !IsInSdk(project, target)) is { } overridden)
        {
            return $"overrides the {overridden} target";
        }
        if (project.GetPropertyValue("InnerVSTestTargets") is not ("" or "VSTest"))
        {
            return "sets InnerVSTestTargets";
        }
        var setter = project.Targets.Values.FirstOrDefault(target => !IsInSdk(project, target) && ChangesIsTestProject(project, target));
        return setter == null ? null : $"sets IsTestProject in the target {setter.Name}";
    }

    static bool ChangesIsTestProject(Project project, ProjectTargetInstance target) =>
        target.Children.OfType<ProjectPropertyGroupTaskInstance>().SelectMany(group => group.Properties)
            .Any(property => IsSameName(property.Name, "IsTestProject") && !IsSameName(property.Value, project.Is("IsTestProject") ? "true" : "false"))
        || target.Tasks.SelectMany(task => task.Outputs).OfType<ProjectTaskOutputPropertyInstance>()
            .Any(output => IsSameName(output.PropertyName, "IsTestProject"));

    static bool ForwardsVSTest(ProjectTaskInstance task)
    {
        string GetParameter(string name) => task.Parameters.FirstOrDefault(entry => IsSameName(entry.Key, name)).Value?.Replace(" ", "") ?? "";
        return IsSameName(task.Name, "MSBuild") && IsSameName(GetParameter("Projects"), "@(ProjectReference)")
            && IsSameName(GetParameter("Targets"), "VSTest") && task.Condition.Replace(" ", "") is "" or TraversalCondition
            && GetParameter("Properties") is "" or TraversalProperties && GetParameter("RemoveProperties") == "";
    }

    bool HooksEntryTarget(ProjectTargetInstance target) => $"{target.BeforeTargets};{target.AfterTargets}"
        .Split(';', StringSplitOptions.TrimEntries).Any(name => IsSameName(name, EntryTarget));

    static bool IsOuterBuild(Project project) => project.GetPropertyValue("TargetFramework") == "" && project.GetPropertyValue("TargetFrameworks") != "";

    static bool IsInSdk(Project project, ProjectTargetInstance target) => Paths.IsUnder(project.PathOf("MSBuildToolsPath"), target.FullPath);

    static bool IsInPlatformPackage(ProjectTargetInstance target) =>
        Path.GetFileName(target.FullPath).StartsWith("Microsoft.Testing.Platform.", StringComparison.OrdinalIgnoreCase);

    static int GetSdkMajorVersion(Project project) =>
        int.TryParse(project.GetPropertyValue("NETCoreSdkVersion").Split('.')[0], out var major) ? major : 0;

    // The spellings that an MSBuild condition compares as equal to 'false'.
    static bool IsFalse(string value) => value.ToLowerInvariant() is "false" or "off" or "no" or "!true" or "!on" or "!yes";

    static bool IsSameName(string left, string right) => left.Equals(right, StringComparison.OrdinalIgnoreCase);
}
