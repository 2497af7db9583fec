import unittest

from tally.statement import statement


class Statement(unittest.TestCase):
    def test_share(self):
        self.assertEqual(statement({"north": 1250}), "north      $12.50")

    def test_refund(self):
        self.assertEqual(statement({"south": -150}), "south      -$1.50")
