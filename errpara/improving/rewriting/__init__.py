"""Rewriting a text as people rewrote others."""

from errpara.improving.rewriting.memory import Memory, load_starter
from errpara.improving.rewriting.rewriter import Rewriter

__all__ = ["Memory", "Rewriter", "load_starter"]
