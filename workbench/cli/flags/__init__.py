"""The commands' names and flags. They import nothing heavy, so that `--help` is quick."""
