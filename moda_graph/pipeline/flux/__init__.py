"""Metabolites predicted from expression, and the genes that control them."""
