#!/bin/bash
set -e
cd /app

# step: statuses
mkdir -p report
python3 - > report/statuses.json <<'END'
import json
import collections, glob
lines = [line.split() for name in glob.glob("logs/*") for line in open(name)]
requests = [fields for fields in lines if len(fields) == 6]
print(json.dumps(collections.Counter(fields[4] for fields in requests)))
END

# step: errors
mkdir -p report
python3 - > report/errors.txt <<'END'
import collections, glob
lines = [line.split() for name in glob.glob("logs/*") for line in open(name)]
requests = [fields for fields in lines if len(fields) == 6]
counts = collections.Counter(fields[3].split("?")[0] for fields in requests if int(fields[4]) >= 500)
for path in sorted(counts, key=lambda path: (-counts[path], path)):
    print(path, counts[path])
END

# step: suspects
mkdir -p report
python3 - > report/suspects.txt <<'END'
import collections, glob
lines = [line.split() for name in glob.glob("logs/*") for line in open(name)]
requests = [fields for fields in lines if len(fields) == 6]
counts = collections.Counter(fields[1] for fields in requests if fields[3:5] == ["/login", "401"])
print(*(address for address, count in counts.items() if count >= 3), sep="\n")
END
