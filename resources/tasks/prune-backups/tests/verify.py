import os
import subprocess
import tempfile
import unittest
from pathlib import Path

BACKUPS = ["2025-01-01.tar.gz", "2025-01-02.tar.gz", "2025-01-03.tar.gz"]


def prune(names, keep, prefix="backups", **environment):
    with tempfile.TemporaryDirectory(prefix=prefix) as folder:
        for name in names:
            Path(folder, name).touch()
        command = ["bash", "/app/prune.sh", folder, keep]
        done = subprocess.run(command, capture_output=True, text=True, cwd=folder, env=os.environ | environment)
        return done, sorted(os.listdir(folder))


class Prune(unittest.TestCase):
    def test_spaces_in_names_do_no_harm(self):
        names = ["2025-01-01 full.tar.gz", "2025-01-02 full.tar.gz"]
        self.assertEqual(prune(names, "1", prefix="my backups")[1], names[1:])

    def test_other_files_are_left_and_not_counted(self):
        self.assertEqual(prune(["1.txt", *BACKUPS, "notes"], "2")[1], ["1.txt", *BACKUPS[1:], "notes"])

    def test_a_dry_run_only_prints(self):
        done, left = prune(BACKUPS, "1", DRY_RUN="1")
        self.assertEqual(left, BACKUPS)
        self.assertEqual([name in done.stdout for name in BACKUPS], [True, True, False])

    def test_a_bad_count_is_refused(self):
        for keep in ("0", "-1", "two", "1.5", ""):
            done, left = prune(BACKUPS, keep)
            self.assertEqual((done.returncode, bool(done.stderr), left), (2, True, BACKUPS), keep)


if __name__ == "__main__":
    unittest.main()
