"""How closely a run is supervised: its autonomy, reviews, rules and caps."""
