"""How much better translations get, by people and by machines."""
