using System;
using System.Collections.Generic;
using System.Linq;
using System.Security.Cryptography;
using System.Text;
using System.Text.RegularExpressions;

namespace Td;

// AssemblyMetadata that holds the time of the build, and so differs in every build of the same sources.
static class Stamps
{
    // With no property in it, whose edit would go unseen.
    static readonly Regex Clock = new(@"^\$\(\[System\.DateTime(Offset)?\]::(Utc)?Now[^$@%]*$", RegexOptions.IgnoreCase);

    // By key: a digest of the text that makes the value.
    public static Dictionary<string, string> In(IEnumerable<BuildFile> files) =>
        files.Where(file => file.InRepository).SelectMany(file => file.Xml.Items)
            .Where(item => item.ItemType.Equals("AssemblyMetadata", StringComparison.OrdinalIgnoreCase))
            .GroupBy(item => item.Include + item.Update, item => string.Concat(item.Metadata.Select(metadata => metadata.Value.Trim())))
            .Where(values => values.Count() == 1 && Clock.IsMatch(values.Single()))
            .ToDictionary(values => values.Key, values => Convert.ToHexString(SHA256.HashData(Encoding.UTF8.GetBytes(values.Single()))));
}
