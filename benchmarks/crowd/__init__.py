"""How well votes and ratings are bought, checked and combined."""
