"""A first study file, worked out from what a user's tables hold. What they leave in doubt becomes a question."""
