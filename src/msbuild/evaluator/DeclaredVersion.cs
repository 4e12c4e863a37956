using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Security.Cryptography;
using System.Text;
using System.Text.RegularExpressions;
using Microsoft.Build.Evaluation;

namespace Td;

// A digest of the version as the repository spells it. The text is not expanded, so nothing that comes from
// the commit, a variable or the command line enters it.
static class DeclaredVersion
{
    static readonly Regex VersionProperty = new(
        "^(Version|VersionPrefix|VersionSuffix|AssemblyVersion|FileVersion|InformationalVersion|MinVer.*)$", RegexOptions.IgnoreCase);
    static readonly Regex VersionAttribute = new(@"Assembly(File|Informational)?Version(Attribute)?\s*\(");
    static readonly string[] Generators =
        { "GenerateAssemblyVersionAttribute", "GenerateAssemblyFileVersionAttribute", "GenerateAssemblyInformationalVersionAttribute" };
    public static readonly string[] ToolFiles = { "version.json", "version.txt", "GitVersion.yml", "GitVersion.yaml" };

    // Null if no version attribute is generated. Adds the files that it read, but for build files, to `read`.
    public static string Of(Project project, IEnumerable<BuildFile> files, Names packages, Paths paths, Names read)
    {
        var generated = project.Is("GenerateAssemblyInfo") ? Generators.Count(project.Is) : 0;
        if (generated == 0 && !packages.Overlaps(new[] { "nerdbank.gitversioning", "gitversion.msbuild" }))
        {
            return null;
        }

        var properties = files.Where(file => file.InRepository).SelectMany(file => file.Properties).ToList();
        var definitions = properties.ToLookup(property => property.Name, property => property.Expression, StringComparer.OrdinalIgnoreCase);
        var names = BuildFile.Closure(properties.Select(property => property.Name).Where(name => VersionProperty.IsMatch(name)),
            name => definitions[name].SelectMany(expression => expression.ValueNames.Concat(expression.ConditionNames)));
        var text = new StringBuilder();
        foreach (var (name, _, expression) in properties.Where(property => names.Contains(property.Name)))
        {
            text.Append($"{name}\0{expression.Conditions.Trim()}\0{expression.Value.Trim()}\0");
            if (expression.Value.Contains("ReadAllText", StringComparison.OrdinalIgnoreCase))
            {
                text.Append(project.GetPropertyValue(name));
                read.Add(UnknownFile);
            }
        }

        var toolFiles = Paths.FolderAndParents(project.DirectoryPath).Where(paths.IsInside)
            .SelectMany(folder => ToolFiles.Select(name => Path.Combine(folder, name)));
        var handWritten = project.GetItems("Compile").Where(_ => generated < Generators.Length)
            .Select(item => item.GetMetadataValue("FullPath"))
            .Where(path => paths.IsInside(path) && File.Exists(path) && VersionAttribute.IsMatch(File.ReadAllText(path)));
        foreach (var path in toolFiles.Concat(handWritten))
        {
            read.Add(paths.Relative(path));
            text.Append(File.Exists(path) ? File.ReadAllText(path) : "");
        }
        return Convert.ToHexString(SHA256.HashData(Encoding.UTF8.GetBytes(text.Replace("\r", "").ToString())));
    }

    // Stands in `read` for a file that a property function opened.
    public const string UnknownFile = "";
}
