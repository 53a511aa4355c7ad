"""From measurements to one importance per feature, and to seeds."""
