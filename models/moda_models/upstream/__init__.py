"""How well a signature matches what each possible cause would do to its targets."""
