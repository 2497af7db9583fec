"""What a person can do, one module a menu. `actions.py` makes the actions from them.

The menus are in the first paint, so their conditions import what they need of the core when they are asked.
"""
