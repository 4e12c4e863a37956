// The MSBuild task behind workspace::evaluate: reads request.json and writes answer.json.
// It is compiled by the user's SDK, so it keeps to C# 10 and the MSBuild API of .NET 6.

using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text.Json;
using Microsoft.Build.Exceptions;
using Microsoft.Build.Framework;

namespace Td;

public sealed class Request
{
    public string Root { get; set; }
    public string Directory { get; set; }
    public string Entry { get; set; }
    public string Framework { get; set; }
    public bool UsesTestingPlatform { get; set; }
    public string[] Properties { get; set; }
}

// Paths are relative to the repository's root.
sealed class TargetAnswer
{
    public string Framework, Assembly, DeclaredVersion;
    public Dictionary<string, string> Stamps;
    public bool IsTest;
    internal bool HoldsTests; // Whatever -f says.
    public SortedDictionary<string, string> Properties = new(StringComparer.Ordinal);
    public Names Packages = new(), EmbeddedResources = new();
    public List<string[]> CopiedFiles = new(); // Pairs of a source and its path in the output directory.
}

sealed class ProjectAnswer
{
    public string Path;
    public List<TargetAnswer> Targets = new();
    public Names References = new(), Sources = new(), BuildFiles = new(), Copied = new(), Globs = new();
    public Names ProductDirectories = new();
    public bool HasCustomTargets, HasWritingTargets, HasUntrackedInputs, InEntry, BuiltByCommand;
    public string SettingsChecksum;
}

sealed class Answer
{
    public string Entry, Solution, FallbackReason;
    public List<ProjectAnswer> Projects = new();
    public Inputs Inputs;
}

sealed class Names : SortedSet<string>
{
    public Names() : base(StringComparer.Ordinal) { }
}

sealed class UserError : Exception
{
    public UserError(string message) : base(message) { }
}

public sealed class EvaluateWorkspace : Microsoft.Build.Utilities.Task
{
    [Required]
    public string Folder { get; set; }

    public override bool Execute()
    {
        var json = new JsonSerializerOptions { IncludeFields = true, PropertyNamingPolicy = JsonNamingPolicy.CamelCase };
        var request = JsonSerializer.Deserialize<Request>(File.ReadAllText(Path.Combine(Folder, "request.json")), json);
        try
        {
            var answer = new Evaluator(request, BuildEngine6.GetGlobalProperties()).Run();
            File.WriteAllText(Path.Combine(Folder, "answer.json"), JsonSerializer.Serialize(answer, json));
            return true;
        }
        catch (Exception thrown)
        {
            var error = thrown is AggregateException several ? several.InnerExceptions.First() : thrown;
            if (error is not (UserError or InvalidProjectFileException or IOException))
            {
                throw;
            }
            Log.LogError(null, null, null, "td", 0, 0, 0, 0, "{0}", error.Message);
            return false;
        }
    }
}
