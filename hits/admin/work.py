from django.contrib import admin

from hits.admin.base import ReadOnly
from hits.models import HIT, Item


class ItemInline(ReadOnly, admin.TabularInline[Item, HIT]):
    model = Item


@admin.register(HIT)
class HITAdmin(ReadOnly, admin.ModelAdmin[HIT]):
    list_display = ["__str__", "batch", "slots", "unfilled_slots", "open_slots", "created_at"]
    list_filter = ["batch__project", "batch__kind"]
    list_select_related = ["batch__project"]
    inlines = [ItemInline]
