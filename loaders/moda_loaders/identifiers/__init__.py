"""The one identifier resolver, and the rules that decide when two records are one molecule."""
