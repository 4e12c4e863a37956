using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Linq;
using System.Text.RegularExpressions;
using Microsoft.Build.FileSystem;

namespace Td;

// All that an evaluation depended on, so that td can tell without MSBuild whether it still stands.
sealed class Inputs
{
    static readonly Regex Unrepeatable = new(@"\[System\.(IO\.File|IO\.Directory|DateTime|DateTimeOffset|Guid)\]", RegexOptions.IgnoreCase);
    static readonly Regex Function = new(@"\$\(\s*(\[|[\w-]+\s*[.\[])");

    public Names Read = new();   // Files, by their bytes or their absence.
    public Names Probed = new(); // Paths, by their presence.
    public Names Listed = new(); // Wildcards that find projects or imports.
    // Properties, in lower case, that could change the answer if a variable or the command line set them;
    // those whose value could then show in it; and those whose value could show in an altered form.
    public Names Consulted = new(), Quoted = new(), Transformed = new();
    public bool Repeatable = true;

    // Follows the unexpanded text back from what is asked for. A version stamp or a CI variable that reaches
    // none of it is thus no input, whichever file mentions it. The values of `compared` properties
    // affect the answer but do not appear in it.
    public void TraceNames(ICollection<BuildFile> files, IEnumerable<string> asked, IEnumerable<string> compared)
    {
        var definitions = files.SelectMany(file => file.Properties).Where(property => !property.InTarget)
            .ToLookup(property => property.Name, property => property.Expression, StringComparer.OrdinalIgnoreCase);
        var direct = files.SelectMany(file => file.Imports.Concat(
            file.Items.Where(item => file.InRepository ? ProjectReader.MayHoldFiles(item.Element.ItemType) : ProjectReader.IsKnown(item.Element.ItemType))
                .Select(item => item.Expression))).ToList();
        var settings = files.SelectMany(file => file.Items).Where(item => BuildSettings.ItemTypes.Contains(item.Element.ItemType))
            .SelectMany(item => item.Element.Metadata.Select(metadata => new Expression(metadata.Value, metadata.Condition, false)).Append(item.Expression));

        IEnumerable<string> AllNames(Expression expression) => expression.ValueNames.Concat(expression.ConditionNames);
        IEnumerable<string> ValuesIn(string name) => definitions[name].SelectMany(expression => expression.ValueNames);

        var consulted = BuildFile.Closure(asked.Concat(compared).Concat(direct.Concat(settings).SelectMany(AllNames)), name => definitions[name].SelectMany(AllNames));
        var ownDirect = direct.Where(expression => expression.InRepository).ToList();
        var quoted = BuildFile.Closure(asked.Concat(ownDirect.SelectMany(expression => expression.ValueNames)), ValuesIn);
        IEnumerable<Expression> Own(IEnumerable<string> names) =>
            names.SelectMany(name => definitions[name]).Where(expression => expression.InRepository).Concat(ownDirect);
        var transformed = BuildFile.Closure(
            Own(quoted).Where(expression => Function.IsMatch(expression.Value)).SelectMany(expression => expression.ValueNames), ValuesIn);

        Consulted.UnionWith(consulted.Select(name => name.ToLowerInvariant()));
        Quoted.UnionWith(quoted.Select(name => name.ToLowerInvariant()));
        Transformed.UnionWith(transformed.Select(name => name.ToLowerInvariant()));
        Repeatable &= !Own(consulted).Any(expression => Unrepeatable.IsMatch(expression.Value + expression.Conditions));
    }
}

// Sees each Exists() condition and each search for a file in the folders above.
sealed class WatchedFileSystem : MSBuildFileSystemBase
{
    public readonly ConcurrentDictionary<string, bool> Probed = new();

    public override bool FileExists(string path) => Probed[path] = base.FileExists(path);

    public override bool DirectoryExists(string path) => Probed[path] = base.DirectoryExists(path);

    public override bool FileOrDirectoryExists(string path) => Probed[path] = base.FileOrDirectoryExists(path);
}
