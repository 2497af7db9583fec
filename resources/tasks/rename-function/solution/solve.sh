#!/bin/bash
set -e
cd /app

# step: rename
cat > blog/text.py <<'END'
import re
import warnings


def shout(title):
    return title.upper()


def slugify(title):
    return re.sub(r"[^a-z0-9]+", "-", title.lower()).strip("-")


def mk(title):
    warnings.warn("mk is now slugify", DeprecationWarning, stacklevel=2)
    return slugify(title)
END

# step: links
sed -i 's/text\.mk(/text.slugify(/' blog/links.py

# step: filters
sed -i 's/"mk"/"slugify"/' blog/filters.json

# step: readme
sed -i 's/text\.mk(/text.slugify(/' README.md
