"""What changed together: communities and processes among all measured molecules."""
