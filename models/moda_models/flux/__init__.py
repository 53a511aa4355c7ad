"""Production capacities and gene knockouts in a metabolic network whose reactions are capped by expression."""
