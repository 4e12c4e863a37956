namespace Shop.Tests;

public class StockTests
{
    [Fact]
    public void AnOrderCannotExceedTheStock()
    {
        var cart = new Cart();
        cart.Add("tea", 3m, count: 3);
        Assert.False(new Stock(new() { ["tea"] = 2 }).CanSupply(cart));
    }
}
