"""Choosing among a sentence's variants without its reference, having learned from others'."""

from evaluation.selection.cases import Case, Choice, Option
from evaluation.selection.folding import folds
from evaluation.selection.selector import CrossSelector, Selector, cross_select

__all__ = ["Case", "Choice", "CrossSelector", "Option", "Selector", "cross_select", "folds"]
