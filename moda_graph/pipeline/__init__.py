"""The stages of a run, one module each: score, extract, train and detect."""
