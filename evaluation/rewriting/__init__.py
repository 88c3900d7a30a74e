"""Rewriting a text as people rewrote others."""

from evaluation.rewriting.rewriter import Rewriter

__all__ = ["Rewriter"]
