from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html, format_html_join
from django.utils.text import capfirst
from django.views.decorators.http import require_safe

from hits.access import Role
from hits.admin.base import ReadOnly, created, kind_label, named_by
from hits.admin.scoping import ProjectFilter, ScopedAdmin
from hits.kinds import KINDS
from hits.models import HIT, Item
from hits.views.shared import preview_hit


class ItemInline(ReadOnly, admin.TabularInline[Item, HIT]):
    model = Item
    fields = readonly_fields = ("position", "shown", "gold")

    @admin.display(description="what a worker is shown")
    def shown(self, item: Item) -> str:
        columns = KINDS[item.hit.batch.kind].columns(item.content).items()
        lines = ((capfirst(name.replace("_", " ")), text) for name, text in columns if text)
        return format_html_join("", '<span class="soft">{}:</span> <bdi>{}</bdi><br>', lines)

    def has_view_permission(self, request: HttpRequest, obj: HIT | None = None) -> bool:
        # Only a member gets as far as a private project's HIT.
        is_private = obj is not None and obj.batch.project.is_private
        return is_private or super().has_view_permission(request, obj)


@admin.register(HIT)
class HITAdmin(ReadOnly, ScopedAdmin[HIT]):
    project_path, tab, role_to_view = "batch__project", "hits", Role.VIEWER
    list_display = ["__str__", "work", "answered", "untaken", created, "preview"]
    list_filter = [("batch__project", ProjectFilter), ("batch__kind", named_by(kind_label))]
    list_select_related = ["batch__project"]
    search_fields = ["=id", "batch__project__name", "batch__kind", "items__content"]
    fields = readonly_fields = ("work", "answered", "untaken", "created_at", "preview")
    inlines = [ItemInline]

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(require_safe(self.preview_view))
        return [path("<int:pk>/preview/", view, name="hits_hit_preview"), *super().get_urls()]

    def preview_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        return preview_hit(request, self.get_object(request, str(pk)))

    @admin.display(ordering="batch")
    def work(self, hit: HIT) -> str:
        return str(capfirst(hit.batch.title))

    @admin.display(ordering="-unfilled_slots")
    def answered(self, hit: HIT) -> str:
        return f"{hit.slots - hit.unfilled_slots} of {hit.slots}"

    @admin.display(description="open to take", ordering="open_slots")
    def untaken(self, hit: HIT) -> int:
        return hit.open_slots

    @admin.display(description="as a worker sees it")
    def preview(self, hit: HIT) -> str:
        url = reverse("admin:hits_hit_preview", args=[hit.pk])
        return format_html('<a href="{}" aria-label="Preview {}">Preview</a>', url, hit)
