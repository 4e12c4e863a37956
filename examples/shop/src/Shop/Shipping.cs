namespace Shop;

public static class Shipping
{
    public const decimal FreeFrom = 50m;

    public static decimal Cost(decimal total) => total >= FreeFrom ? 0m : 4.90m;
}
