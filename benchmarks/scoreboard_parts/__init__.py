"""The parts of scoreboard.py."""
