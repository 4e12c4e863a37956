namespace Shop;

public static class Checkout
{
    public static decimal AmountDue(Cart cart)
    {
        var total = cart.Total();
        return total + Shipping.Cost(total);
    }
}
