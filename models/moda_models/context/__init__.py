"""What the whole knowledge graph says of a molecule, from the measured molecules around it."""
