"""What a person can do, one module a menu. `actions.py` makes the actions from them."""
