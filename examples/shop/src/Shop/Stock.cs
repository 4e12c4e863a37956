namespace Shop;

public sealed class Stock(Dictionary<string, int> counts)
{
    public bool CanSupply(Cart cart) => cart.Lines.All(line => counts.GetValueOrDefault(line.Product) >= line.Count);
}
