#!/bin/bash
set -e
cd /app

# step: up
cat > migrations/002.up.sql <<'END'
BEGIN;
ALTER TABLE products ADD COLUMN price_cents INTEGER;
UPDATE products SET price_cents = CAST(round(price * 100) AS INTEGER);
ALTER TABLE products DROP COLUMN price;
PRAGMA user_version = 2;
COMMIT;
END

# step: down
cat > migrations/002.down.sql <<'END'
BEGIN;
ALTER TABLE products ADD COLUMN price REAL;
UPDATE products SET price = price_cents / 100.0;
ALTER TABLE products DROP COLUMN price_cents;
PRAGMA user_version = 1;
COMMIT;
END

# step: catalogue
sed -i 's|WHERE price < |WHERE price_cents / 100.0 < |' catalogue.py
