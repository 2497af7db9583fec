#!/bin/bash
mkdir -p /logs/verifier
cd /app || exit 1
if PYTHONPATH=/app python3 -B /tests/verify.py -v 2>&1; then reward=1; else reward=0; fi
echo "$reward" > /logs/verifier/reward.txt
