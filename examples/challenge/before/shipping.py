def fee(kilos):
    return 5
