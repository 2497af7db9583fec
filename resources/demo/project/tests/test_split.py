import unittest

from tally.split import split


class Split(unittest.TestCase):
    def test_even_amount(self):
        self.assertEqual(split(900, 3), [300, 300, 300])

    def test_no_cent_is_lost(self):
        self.assertEqual(sum(split(1000, 3)), 1000)
