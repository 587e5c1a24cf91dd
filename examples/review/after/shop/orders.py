def total(prices, discount=0.05):
    return sum(prices) * (1 - discount)
