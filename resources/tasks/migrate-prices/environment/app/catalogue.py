def cheaper_than(db, dollars):
    """The names of the products that cost less than `dollars`, in alphabetical order."""
    rows = db.execute("SELECT name FROM products WHERE price < ? ORDER BY name", (dollars,))
    return [name for (name,) in rows]
