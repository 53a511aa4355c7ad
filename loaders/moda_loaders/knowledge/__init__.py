"""Knowledge sources: one module each, listed in `registry`, joined by `build`."""
