"""Translators and parsers. Heavy libraries are imported only when one of them is loaded."""
