def percent_of(cents, percent):
    return round(cents * percent / 100)
