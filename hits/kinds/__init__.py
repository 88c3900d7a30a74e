"""The kinds of HIT. Each is a folder with a form and three templates, and a line here."""

from hits.kinds import assess, choose, edit, mark, paraphrase, rating, screen, verify, writing
from hits.kinds.base import Content, Context, ItemForm, Kind, Value

KINDS = {
    kind.name: kind
    for kind in (
        paraphrase.KIND,
        edit.KIND,
        verify.KIND,
        mark.KIND,
        choose.KIND,
        screen.KIND,
        writing.REWRITE,
        writing.TRANSLATE,
        writing.POST_EDIT,
        writing.GROUND,
        rating.ADEQUACY,
        rating.FLUENCY,
        rating.TRANSLATION_ADEQUACY,
        *assess.KINDS,
    )
}

__all__ = ["KINDS", "Content", "Context", "ItemForm", "Kind", "Value"]
