CREATE TABLE products (id INTEGER PRIMARY KEY, name TEXT NOT NULL, price REAL);
CREATE UNIQUE INDEX products_name ON products (name);
PRAGMA user_version = 1;
