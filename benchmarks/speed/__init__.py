"""How fast the site and its workers are, beside other tools."""
