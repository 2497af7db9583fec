#!/bin/bash
set -e
cd /app

# step: ties
sed -i 's/counts.most_common(options.top)/sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))[: options.top]/' words.py

# step: json
sed -i -e '/^import argparse/aimport json' \
    -e '/"--top"/a\    parser.add_argument("--json", action="store_true")' \
    -e '/^    ranked = /a\    if options.json:\n        print(json.dumps(ranked))\n        return' words.py

# step: missing
sed -i '/parse_args()/a\    if not options.file.exists():\n        parser.error(f"no such file: {options.file}")' words.py

# step: readme
echo '| `--json` | Prints a JSON array of `[word, count]` pairs. |' >> README.md
