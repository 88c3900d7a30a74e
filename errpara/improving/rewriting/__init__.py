"""Rewriting a text as people rewrote others."""
