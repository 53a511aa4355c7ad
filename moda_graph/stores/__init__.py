"""The two graph databases, behind the one interface in `store`."""
