"""One module for each translation engine."""
