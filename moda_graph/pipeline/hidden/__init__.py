"""Hidden molecules: a regression on the graph and the atlas, which the graph network refines."""
