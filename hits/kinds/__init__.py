"""The kinds of HIT. Each is a form for one item, and three templates under hits/kinds/."""

from hits.kinds import paraphrase, verify
from hits.kinds.base import Content, ItemForm, Kind, Value

KINDS = {kind.name: kind for kind in (paraphrase.KIND, verify.KIND)}

__all__ = ["KINDS", "Content", "ItemForm", "Kind", "Value"]
