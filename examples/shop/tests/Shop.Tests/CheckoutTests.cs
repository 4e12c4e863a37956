namespace Shop.Tests;

public class CheckoutTests
{
    [Fact]
    public void ASmallOrderPaysForShipping()
    {
        var cart = new Cart();
        cart.Add("tea", 3m);
        Assert.Equal(7.90m, Checkout.AmountDue(cart));
    }
}
