import json
import unittest
from pathlib import Path


def report(name):
    return Path("report", name).read_text().strip()


class Logs(unittest.TestCase):
    def test_statuses_are_counted_over_both_logs(self):
        self.assertEqual(json.loads(report("statuses.json")), {"200": 36, "401": 12, "404": 9, "500": 9, "503": 6})

    def test_errors_are_ranked_by_path(self):
        self.assertEqual(report("errors.txt").splitlines(), ["/search 8", "/cart 5", "/ 1", "/checkout 1"])

    def test_suspects_failed_three_times_or_more(self):
        self.assertCountEqual(report("suspects.txt").splitlines(), ["192.0.2.21", "192.0.2.40", "192.0.2.7"])


if __name__ == "__main__":
    unittest.main()
