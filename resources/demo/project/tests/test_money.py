import unittest

from tally.money import parse_amount


class ParseAmount(unittest.TestCase):
    def test_whole_dollars(self):
        self.assertEqual(parse_amount("12"), 1200)

    def test_cents_are_exact(self):
        self.assertEqual(parse_amount("19.99"), 1999)

    def test_sign_and_thousands(self):
        self.assertEqual(parse_amount("$1,234.50"), 123450)
