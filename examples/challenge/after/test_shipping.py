from shipping import fee


def test_a_parcel_costs_five():
    assert fee(1) == 5


def test_a_heavy_parcel_costs_more():
    assert fee(30) == 9
