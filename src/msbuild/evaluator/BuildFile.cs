using System;
using System.Collections.Generic;
using System.Linq;
using System.Text.RegularExpressions;
using Microsoft.Build.Construction;

namespace Td;

// Unexpanded text that takes part in an evaluation, with the conditions that guard it.
sealed record Expression(string Value, string Conditions, bool InRepository)
{
    static readonly Regex Reference = new(@"(?:\$\(\s*|GetEnvironmentVariable\(\W*)([A-Za-z_][\w-]*)", RegexOptions.IgnoreCase);

    public readonly string[] ValueNames = NamesIn(Value), ConditionNames = NamesIn(Conditions);

    static string[] NamesIn(string text) => Reference.Matches(text).Select(match => match.Groups[1].Value).ToArray();
}

// What one project file or import says, before any evaluation.
sealed class BuildFile
{
    static readonly Regex FileFunction = new(@"\[\s*System\.IO\.(File|Directory)\s*\]\s*::", RegexOptions.IgnoreCase);

    public readonly ProjectRootElement Xml;
    public readonly bool InRepository;
    public readonly bool CallsFileFunction; // Set only for files of the repository.
    public readonly List<(string Name, bool InTarget, Expression Expression)> Properties = new();
    public readonly List<(ProjectItemElement Element, Expression Expression)> Items = new();
    public readonly List<Expression> Imports = new();

    public BuildFile(ProjectRootElement xml, bool inRepository)
    {
        Xml = xml;
        InRepository = inRepository;
        CallsFileFunction = inRepository && FileFunction.IsMatch(xml.RawXml);
        Read(xml, "", inTarget: false);
    }

    public static bool IsCopied(ProjectItemElement item) =>
        item.Metadata.Any(metadata => metadata.Name.Equals("CopyToOutputDirectory", StringComparison.OrdinalIgnoreCase));

    void Read(ProjectElementContainer container, string outerConditions, bool inTarget)
    {
        foreach (var element in container.Children)
        {
            var conditions = $"{outerConditions} {element.Condition}";
            switch (element)
            {
                case ProjectPropertyElement property:
                    Properties.Add((property.Name, inTarget, new(property.Value, conditions, InRepository)));
                    break;
                case ProjectItemElement item when !inTarget:
                    // A package's version does not change which packages and files a project has.
                    var metadata = item.Metadata.Where(entry => !entry.Name.Contains("Version")).Select(entry => $"{entry.Value} {entry.Condition}");
                    Items.Add((item, new($"{item.Include};{item.Update}", $"{conditions} {item.Exclude} {item.Remove} {string.Concat(metadata)}", InRepository)));
                    break;
                case ProjectImportElement import:
                    Imports.Add(new(import.Project, conditions, InRepository));
                    break;
                case ProjectChooseElement choose:
                    Read(choose, conditions + string.Concat(choose.WhenElements.Select(when => when.Condition)), inTarget);
                    break;
                case ProjectTargetElement target when InRepository:
                    Read(target, conditions, inTarget: true);
                    break;
                case ProjectElementContainer group and not (ProjectTargetElement or ProjectItemElement):
                    Read(group, conditions, inTarget);
                    break;
            }
        }
    }

    // The given names, and all that their definitions refer to, however indirectly.
    public static HashSet<string> Closure(IEnumerable<string> names, Func<string, IEnumerable<string>> refersTo)
    {
        var seen = new HashSet<string>(StringComparer.OrdinalIgnoreCase);
        var pending = new Stack<string>(names);
        while (pending.TryPop(out var name))
        {
            if (seen.Add(name))
            {
                refersTo(name).ToList().ForEach(pending.Push);
            }
        }
        return seen;
    }
}
