"""The general shapes of exports, each brought into the reader's terms: a row per feature, a column per sample."""
