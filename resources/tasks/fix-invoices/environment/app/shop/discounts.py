from shop.money import percent_of

BULK_QUANTITY = 10
BULK_PERCENT = 10


def discount(price, quantity):
    if quantity > BULK_QUANTITY:
        return percent_of(price * quantity, BULK_PERCENT)
    return 0
