#!/bin/bash
set -e
cd /app

# step: clean
python3 - <<'END'
import csv
rows = list(csv.DictReader(open("contacts.csv", encoding="utf-8", newline="")))
def valid(row):
    name, *hosts = row["email"].strip().split("@")
    return bool(name) and len(hosts) == 1 and "." in hosts[0]
kept = [[row["name"].strip(), row["email"].strip().lower(), "-".join(row["updated"].strip().split("/")[::-1])]
        for row in rows if valid(row)]
latest = {row[1]: row for row in sorted(kept, key=lambda row: row[2])}
with open("clean.csv", "w", encoding="utf-8", newline="") as file:
    csv.writer(file).writerows([list(rows[0]), *(latest[email] for email in sorted(latest))])
END

# step: rejected
python3 - <<'END'
import csv
rows = list(csv.DictReader(open("contacts.csv", encoding="utf-8", newline="")))
def valid(row):
    name, *hosts = row["email"].strip().split("@")
    return bool(name) and len(hosts) == 1 and "." in hosts[0]
with open("rejected.csv", "w", encoding="utf-8", newline="") as file:
    csv.writer(file).writerows([list(rows[0]), *(row.values() for row in rows if not valid(row))])
END

# step: summary
python3 - <<'END'
import json
import csv
rows = list(csv.DictReader(open("contacts.csv", encoding="utf-8", newline="")))
def valid(row):
    name, *hosts = row["email"].strip().split("@")
    return bool(name) and len(hosts) == 1 and "." in hosts[0]
emails = [row["email"].strip().lower() for row in rows if valid(row)]
kept = len(set(emails))
with open("summary.json", "w") as file:
    json.dump(dict(read=len(rows), kept=kept, rejected=len(rows) - len(emails), duplicates=len(emails) - kept), file)
END
