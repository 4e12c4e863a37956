namespace Shop.Tests;

public class ShippingTests
{
    [Theory]
    [InlineData(49, false)]
    [InlineData(50, true)]
    public void ALargeOrderShipsFree(int total, bool isFree) => Assert.Equal(isFree, Shipping.Cost(total) == 0m);
}
