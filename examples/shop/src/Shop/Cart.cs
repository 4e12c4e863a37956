namespace Shop;

public sealed record Line(string Product, decimal Price, int Count);

public sealed class Cart
{
    private readonly List<Line> _lines = [];

    public IReadOnlyList<Line> Lines => _lines;

    public void Add(string product, decimal price, int count = 1) => _lines.Add(new Line(product, price, count));

    public decimal Total() => _lines.Sum(line => line.Price * line.Count);
}
