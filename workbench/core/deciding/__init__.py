"""The parts of `decide`: the round, the turn, and what holds or ends them."""
