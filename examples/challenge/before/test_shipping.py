from shipping import fee


def test_a_parcel_costs_five():
    assert fee(1) == 5
