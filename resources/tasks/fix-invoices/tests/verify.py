import unittest

from shop.discounts import discount
from shop.invoice import Invoice
from shop.money import percent_of


class Invoices(unittest.TestCase):
    def test_half_a_cent_rounds_up(self):
        self.assertEqual([percent_of(cents, 10) for cents in (5, 24, 25, 45, 1005)], [1, 2, 3, 5, 101])
        self.assertIsInstance(percent_of(25, 10), int)

    def test_the_discount_starts_at_ten_items(self):
        self.assertEqual([discount(300, quantity) for quantity in (9, 10, 11)], [0, 300, 330])

    def test_tax_follows_the_discount(self):
        invoice = Invoice([(500, 12), (100, 1)])
        self.assertEqual((invoice.tax(), invoice.total()), (1100, 6600))

    def test_a_new_invoice_is_empty(self):
        Invoice().add(100, 1)
        self.assertEqual(Invoice().total(), 0)


if __name__ == "__main__":
    unittest.main()
