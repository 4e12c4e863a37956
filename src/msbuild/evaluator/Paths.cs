using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.IO;
using System.Text.Json;

namespace Td;

// Paths as seen from the repository's root.
sealed class Paths
{
    readonly string root;
    readonly ConcurrentDictionary<string, string> realFolders = new();

    public Paths(string root) => this.root = root;

    public static string Full(string folder, string path) => Path.GetFullPath(path.Replace('\\', '/'), folder);

    public static bool IsUnder(string folder, string path)
    {
        folder = Path.TrimEndingDirectorySeparator(folder);
        return folder != "" && path.StartsWith(folder, StringComparison.Ordinal)
            && (path.Length == folder.Length || path[folder.Length] == Path.DirectorySeparatorChar);
    }

    public static IEnumerable<string> FolderAndParents(string folder)
    {
        for (; folder != null; folder = Path.GetDirectoryName(folder))
        {
            yield return folder;
        }
    }

    public static JsonElement ReadJson(string path)
    {
        try
        {
            var lenient = new JsonDocumentOptions { CommentHandling = JsonCommentHandling.Skip, AllowTrailingCommas = true };
            return JsonDocument.Parse(File.ReadAllText(path), lenient).RootElement;
        }
        catch (JsonException error)
        {
            throw new UserError($"{path} is not valid JSON: {error.Message}");
        }
    }

    public bool IsInside(string path) => IsUnder(root, path);

    public bool ResolvesOutside(string path) => !IsInside(Real(path));

    public string Relative(string path) => Path.GetRelativePath(root, path).Replace('\\', '/');

    // Adds a file of the repository. Git reports an edit made through a link under the link's target.
    public void Add(Names names, string path)
    {
        foreach (var name in new[] { path, Real(path) })
        {
            if (IsInside(name))
            {
                names.Add(Relative(name));
            }
        }
    }

    string Real(string path)
    {
        if (Path.GetDirectoryName(path) is not { } parent)
        {
            return path;
        }
        var file = new FileInfo(Path.Combine(realFolders.GetOrAdd(parent, Real), Path.GetFileName(path)));
        return file.LinkTarget == null ? file.FullName : Real(file.ResolveLinkTarget(returnFinalTarget: true).FullName);
    }
}
