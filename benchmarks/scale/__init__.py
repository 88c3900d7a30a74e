"""How time and memory grow with a campaign or a file."""
