def fee(kilos):
    if kilos > 20:
        return 9
    return 5
