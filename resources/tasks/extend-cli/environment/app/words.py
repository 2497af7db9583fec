import argparse
import re
from collections import Counter
from pathlib import Path


def main():
    parser = argparse.ArgumentParser(description="Print the commonest words of a file.")
    parser.add_argument("file", type=Path)
    parser.add_argument("--top", type=int, default=10)
    options = parser.parse_args()
    counts = Counter(re.findall(r"\w+", options.file.read_text(encoding="utf-8").lower()))
    ranked = counts.most_common(options.top)
    for word, count in ranked:
        print(count, word)


if __name__ == "__main__":
    main()
