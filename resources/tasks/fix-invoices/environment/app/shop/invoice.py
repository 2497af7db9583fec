from shop.discounts import discount
from shop.money import percent_of

TAX_PERCENT = 20
NO_LINES = []


class Invoice:
    def __init__(self, lines=NO_LINES):
        self.lines = lines

    def add(self, price, quantity):
        self.lines.append((price, quantity))

    def subtotal(self):
        return sum(price * quantity for price, quantity in self.lines)

    def discount(self):
        return sum(discount(price, quantity) for price, quantity in self.lines)

    def tax(self):
        return percent_of(self.subtotal(), TAX_PERCENT)

    def total(self):
        return self.subtotal() - self.discount() + self.tax()
