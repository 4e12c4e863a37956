// How many test classes truly execute the instructions at which an audit planted its faults. It shares no
// code with td: Mono.Cecil puts a mark before each instruction, and VSTest runs each class in a new process.
//
//   dotnet run --file Executed.cs -- AUDIT.json TEST_ASSEMBLY...
//
// AUDIT.json is from `td audit --format json`, on the same Debug build.

#:package Mono.Cecil@0.11.6
#:property PublishAot=false

using System.Diagnostics;
using System.Text.Json.Nodes;
using System.Text.RegularExpressions;
using Mono.Cecil;
using Mono.Cecil.Cil;
using Mono.Cecil.Rocks;

if (args.Length < 2)
{
    Console.Error.WriteLine("usage: dotnet run --file Executed.cs -- AUDIT.json TEST_ASSEMBLY...");
    return 2;
}

var sites = JsonNode.Parse(File.ReadAllText(args[0]))!["faults"]!.AsArray()
    .Where(fault => (string?)fault!["effect"] is "caught" or "missed")
    .Where(fault => (string?)fault!["kind"] != "string") // All instructions that load one text share it.
    .Select(fault => (Place: Regex.Match((string)fault!["where"]!, @"^(.+\.dll), .*\(0x(\w+)\)\+IL_(\w+)$"), fault))
    .Where(found => found.Place.Success)
    .Select((found, index) => new Site(index, found.Place.Groups[1].Value, Convert.ToInt32(found.Place.Groups[2].Value, 16),
        Convert.ToInt32(found.Place.Groups[3].Value, 16), (double)found.fault!["selected"]!["classes"]!))
    .ToList();
var scratch = Directory.CreateTempSubdirectory("executed").FullName;
var marks = Path.Combine(scratch, "marks");
var (classes, executions) = (0, 0);
foreach (var tests in args[1..])
{
    var copies = sites.GroupBy(site => Path.Combine(Path.GetDirectoryName(Path.GetFullPath(tests))!, site.Assembly))
        .Where(copy => File.Exists(copy.Key)).Select(copy => (Sites: copy, Original: File.ReadAllBytes(copy.Key))).ToList();
    try
    {
        copies.ForEach(copy => Mark(copy.Sites.Key, copy.Sites));
        foreach (var (name, others) in ListClasses(tests))
        {
            Directory.CreateDirectory(marks);
            // One class's name may be part of another's. The theories of others are not to be enumerated.
            VSTest(tests, $"--TestCaseFilter:FullyQualifiedName~{name}." + string.Concat(others.Select(other => $"&FullyQualifiedName!~{other}.")),
                "--", "xUnit.PreEnumerateTheories=false");
            executions += Directory.GetDirectories(marks).Length;
            classes++;
            Directory.Delete(marks, recursive: true);
        }
    }
    finally
    {
        copies.ForEach(copy => File.WriteAllBytes(copy.Sites.Key, copy.Original));
    }
}
Directory.Delete(scratch, recursive: true);
var (selected, executed) = (sites.Average(site => site.Selected), (double)executions / classes / sites.Count);
Console.WriteLine($"{sites.Count} faults, {classes} classes: td selects {selected:P1}, {executed:P1} execute the instruction; ratio {selected / executed:F2}");
return 0;

void Mark(string file, IEnumerable<Site> own)
{
    using var resolver = new DefaultAssemblyResolver();
    resolver.AddSearchDirectory(Path.GetDirectoryName(file));
    using var module = ModuleDefinition.ReadModule(file, new() { InMemory = true, AssemblyResolver = resolver });
    var create = module.ImportReference(typeof(Directory).GetMethod(nameof(Directory.CreateDirectory), [typeof(string)]));
    // All are found first, as marks move the instructions after them.
    var places = own.Select(site => (site, Body: ((MethodDefinition)module.LookupToken(site.Method)).Body))
        .Select(place => (place.site, place.Body, At: place.Body.Instructions.Single(one => one.Offset == place.site.Offset))).ToList();
    foreach (var (site, body, at) in places)
    {
        var seen = new FieldDefinition($"seen{site.Index}", FieldAttributes.Static | FieldAttributes.Assembly, module.TypeSystem.Boolean);
        module.GetType("<Module>").Fields.Add(seen);
        body.SimplifyMacros();
        // The mark takes the instruction's place, so that jumps to it come to the mark.
        var moved = Instruction.Create(OpCodes.Nop);
        (moved.OpCode, moved.Operand, at.OpCode, at.Operand) = (at.OpCode, at.Operand, OpCodes.Ldsfld, seen);
        Instruction[] rest =
        [
            Instruction.Create(OpCodes.Brtrue, moved), Instruction.Create(OpCodes.Ldc_I4_1), Instruction.Create(OpCodes.Stsfld, seen),
            Instruction.Create(OpCodes.Ldstr, Path.Combine(marks, $"{site.Index}")), Instruction.Create(OpCodes.Call, create),
            Instruction.Create(OpCodes.Pop), moved,
        ];
        Array.ForEach([.. Enumerable.Reverse(rest)], instruction => body.GetILProcessor().InsertAfter(at, instruction));
    }
    module.Write(file);
}

IEnumerable<(string Name, IEnumerable<string> Others)> ListClasses(string tests)
{
    var list = Path.Combine(scratch, "tests.txt");
    VSTest(tests, "--ListFullyQualifiedTests", $"--ListTestsTargetPath:{list}");
    using var module = ModuleDefinition.ReadModule(tests);
    var found = File.ReadAllLines(list);
    var names = module.GetTypes().Select(type => type.FullName.Replace('/', '+'))
        .Where(name => found.Any(test => test.StartsWith(name + ".", StringComparison.Ordinal))).ToList();
    return names.Select(name => (name, names.Where(other => other != name && $"{other}.".Contains($"{name}."))));
}

static void VSTest(params string[] arguments)
{
    using var process = Process.Start(new ProcessStartInfo("dotnet", ["vstest", .. arguments]) { RedirectStandardOutput = true })!;
    process.StandardOutput.ReadToEnd();
    process.WaitForExit();
}

record Site(int Index, string Assembly, int Method, int Offset, double Selected);
