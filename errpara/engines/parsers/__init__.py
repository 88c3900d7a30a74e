"""Parsers, which say which words of a sentence go together."""
