namespace Shop.Tests;

public class CartTests
{
    [Fact]
    public void TotalCountsEveryItem()
    {
        var cart = new Cart();
        cart.Add("tea", 3m, count: 2);
        cart.Add("cup", 5m);
        Assert.Equal(11m, cart.Total());
    }
}
