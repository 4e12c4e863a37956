// Turns this process into the native td, so that signals and the exit code are td's own.

using System.Runtime.InteropServices;

if (!OperatingSystem.IsLinux())
{
    Console.Error.WriteLine("td: td runs only on Linux");
    return 1;
}

// The runtime would remove its debugger's pipes on exit, which it never reaches.
foreach (var prefix in new[] { "clr-debug-pipe", "dotnet-diagnostic" })
{
    Array.ForEach(Directory.GetFiles(Path.GetTempPath(), $"{prefix}-{Environment.ProcessId}-*"), File.Delete);
}

var program = Path.Combine(AppContext.BaseDirectory, "native", "bin", "td");
execv(program, [program, .. args, null]);
Console.Error.WriteLine($"td: cannot start {program}: {Marshal.GetLastPInvokeErrorMessage()}");
return 1;

[DllImport("libc", SetLastError = true)]
static extern int execv(string path, string[] arguments);
