// A small assembly with one of each thing that td reads, for the fuzzers to start from.

using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading.Tasks;

[assembly: System.Reflection.AssemblyInformationalVersion("1.2.3+abc")]
[assembly: TypeForwardedTo(typeof(Uri))]

namespace Sample;

public class FactAttribute([CallerFilePath] string file = "", [CallerLineNumber] int line = 0) : Attribute
{
    public string Place = file + line;
    public Type? Subject { get; set; }
    public string? Skip { get; set; }
}

public class SetUpFixtureAttribute : Attribute;

[SetUpFixture]
public class Hook;

public enum Size : byte { Small = 1, Large }

[StructLayout(LayoutKind.Explicit, Size = 8)]
public struct Overlay
{
    [FieldOffset(0)] public int Whole;
    [FieldOffset(0), MarshalAs(UnmanagedType.U1)] public bool Low;
}

public interface IShape<out T> where T : struct { T Sides(); }

public abstract class Shape : IShape<int>
{
    [ThreadStatic] static int s_made;
    protected Shape() => ++s_made;
    public event Action? Changed;
    int IShape<int>.Sides() => Corners;
    public abstract int Corners { get; }
    public override string ToString() { Changed?.Invoke(); return "shape"; }
}

file class Square : Shape { public override int Corners => 4; }

public class Tests
{
    static readonly int[] Table = [1, 2, 3, 4];

    [DllImport("z", EntryPoint = "zlibVersion")]
    static extern unsafe byte* Version();

    [Fact(Subject = typeof(List<Nested<Size>>), Skip = "later")]
    public async Task<int> Runs(Size size = Size.Large, params int[,]?[] more)
    {
        int Local(int x) => x + more.Length;
        await Task.Yield();
        try
        {
            switch ((int)size)
            {
                case 0: return Table.Select(x => x + 1).Select(Local).Sum();
                case 1: return new { Name = "x" }.Name.Length;
                case 2: return ((IShape<int>)new Square()).Sides();
            }
        }
        catch (InvalidOperationException error) when (error.Message != "") { return -1; }
        finally { unsafe { Version(); } }
        return Nested<long>.Each(1).Count();
    }

    public class Nested<T>
    {
        public static IEnumerable<T> Each(T one) { yield return one; }
    }
}
