"""One machinery for any set of molecules: its two tests, its grade, its name, and whether it repeats another."""
