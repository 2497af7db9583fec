import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path


def run(*arguments):
    return subprocess.run([sys.executable, "/app/words.py", *arguments], capture_output=True, text=True)


def words(*options):
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "text")
        file.write_text("pear Plum fig plum apple")
        return run(file, *options).stdout


class Words(unittest.TestCase):
    def test_equal_counts_are_alphabetical(self):
        self.assertEqual(words(), "2 plum\n1 apple\n1 fig\n1 pear\n")
        self.assertEqual(words("--top", "2"), "2 plum\n1 apple\n")

    def test_json_has_the_same_words(self):
        self.assertEqual(json.loads(words("--json", "--top", "2")), [["plum", 2], ["apple", 1]])

    def test_a_missing_file_is_named(self):
        done = run("absent.txt")
        self.assertEqual(done.returncode, 2)
        self.assertIn("absent.txt", done.stderr)
        self.assertNotIn("Traceback", done.stderr)

    def test_the_table_has_the_new_option(self):
        self.assertRegex(Path("README.md").read_text(), r"(?m)^\|.*--json")


if __name__ == "__main__":
    unittest.main()
