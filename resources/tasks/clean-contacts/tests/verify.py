import csv
import json
import unittest
from pathlib import Path

HEADER = ["name", "email", "updated"]


def rows(name):
    with open(name, encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


class Contacts(unittest.TestCase):
    def test_the_clean_list_has_the_latest_row_of_each_email(self):
        expected = [
            ["Ines Duarte", "ines@example.com", "2024-06-30"],
            ["Mara Okafor-Reed", "mara@example.com", "2024-04-01"],
            ["Lind, Per", "per@example.org", "2023-11-02"],
            ["Yuki Sato", "yuki@example.org", "2021-10-03"],
            ["Zoë Martin", "zoe@example.net", "2024-01-15"],
        ]
        self.assertEqual(rows("clean.csv"), [HEADER, *expected])

    def test_rejected_rows_are_unchanged(self):
        expected = [
            ["Front desk", "desk.example.com", "2022-07-01"],
            ["Tom Adler", "tom@@example.com", "12/12/2023"],
            ["Unknown", "", "2020-01-01"],
            ["Ali Haddad", "ali@localhost", "2024-02-29"],
        ]
        self.assertEqual(rows("rejected.csv"), [HEADER, *expected])

    def test_the_summary_accounts_for_every_row(self):
        expected = {"read": 12, "kept": 5, "rejected": 4, "duplicates": 3}
        self.assertEqual(json.loads(Path("summary.json").read_text()), expected)

    def test_the_source_keeps_its_rows(self):
        self.assertEqual(len(rows("contacts.csv")), 13)
        self.assertEqual(rows("contacts.csv")[2], ["Lind, Per", " PER@example.org ", "02/11/2023"])


if __name__ == "__main__":
    unittest.main()
