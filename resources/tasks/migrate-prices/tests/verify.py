import sqlite3
import unittest
from pathlib import Path

from catalogue import cheaper_than

ROWS = [(2, "cosy", 1.1), (3, "spoon", 0.29), (8, "tray", None), (9, "urn", 128.14)]


class Migration(unittest.TestCase):
    def setUp(self):
        self.db = sqlite3.connect(":memory:")
        self.addCleanup(self.db.close)
        self.apply("001.up")
        self.db.executemany("INSERT INTO products VALUES (?, ?, ?)", ROWS)
        self.apply("002.up")

    def apply(self, name):
        self.db.executescript(Path(f"migrations/{name}.sql").read_text())

    def column(self, query):
        return [row[0] for row in self.db.execute(query)]

    def assert_schema(self, price, version):
        self.assertCountEqual(self.column("SELECT name FROM pragma_table_info('products')"), ["id", "name", price])
        self.assertEqual(self.column("PRAGMA user_version"), [version])
        self.assertIn("products_name", self.column("SELECT name FROM pragma_index_list('products')"))

    def test_prices_become_whole_cents(self):
        self.assert_schema("price_cents", 2)
        self.assertEqual(self.column("SELECT id FROM products ORDER BY id"), [2, 3, 8, 9])
        cents = self.column("SELECT price_cents FROM products ORDER BY id")
        self.assertEqual(repr(cents), "[110, 29, None, 12814]")

    def test_the_way_back_restores_every_row(self):
        self.apply("002.down")
        self.assert_schema("price", 1)
        self.assertEqual(self.db.execute("SELECT id, name, price FROM products ORDER BY id").fetchall(), ROWS)

    def test_the_catalogue_still_takes_dollars(self):
        self.assertEqual(cheaper_than(self.db, 1.1), ["spoon"])
        self.assertEqual(cheaper_than(self.db, 2), ["cosy", "spoon"])


if __name__ == "__main__":
    unittest.main()
