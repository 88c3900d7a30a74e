"""Keeps each researcher's admin to the projects that are theirs."""

from operator import attrgetter
from typing import Any, ClassVar, TypeVar

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import Model, QuerySet
from django.http import Http404, HttpRequest

from hits.access import Role, projects_for
from hits.models import Project

Row = TypeVar("Row", bound=Model)


class ScopedAdmin(admin.ModelAdmin[Row]):
    project_path: ClassVar[str]  # from a row to its project
    role_to_view: ClassVar[str] = Role.OWNER
    governed_by: ClassVar[type[Model] | None] = None  # whose permissions count, if not its own
    tab: ClassVar[str] = ""  # of its project, under which a row's page stands
    show_full_result_count = False  # it would count the whole table on every page

    def permission(self, verb: str) -> str:
        meta = (self.governed_by or self.model)._meta
        return f"{meta.app_label}.{verb}_{meta.model_name}"

    def projects(self, request: HttpRequest, verb: str) -> QuerySet[Project]:
        role = self.role_to_view if verb == "view" else Role.OWNER
        return projects_for(request.user, permission=self.permission(verb), role=role)

    def visible_projects(self, request: HttpRequest) -> QuerySet[Project]:
        # As in Django, whoever may change a row may see it.
        return self.projects(request, "view") | self.projects(request, "change")

    def rows(self, request: HttpRequest, verb: str) -> QuerySet[Row]:
        """Select the rows to which the user may do `verb`."""
        return self._within(self.model._default_manager.all(), self.projects(request, verb))

    def may(self, request: HttpRequest, verb: str, obj: Model | None = None) -> bool:
        if obj:
            return self.rows(request, verb).filter(pk=obj.pk).exists()
        return request.user.has_perm(self.permission(verb)) or self.projects(request, verb).exists()

    def get_queryset(self, request: HttpRequest) -> QuerySet[Row]:
        return self._within(super().get_queryset(request), self.visible_projects(request))

    def get_object(
        self, request: HttpRequest, object_id: str, from_field: str | None = None
    ) -> Row:
        """Find a row, and answer for someone else's as for one that does not exist."""
        if found := super().get_object(request, object_id, from_field):
            return found
        raise Http404 if self.has_view_permission(request) else PermissionDenied

    def render_change_form(self, request: Any, context: Any, *args: Any, **kwargs: Any) -> Any:
        if self.tab:
            project = attrgetter(self.project_path.replace("__", "."))(context["original"])
            context |= {"project": project, "tab": self.tab}
        return super().render_change_form(request, context, *args, **kwargs)

    def has_module_permission(self, request: HttpRequest) -> bool:
        return super().has_module_permission(request) or self.has_view_permission(request)

    def has_view_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return self.may(request, "view", obj) or self.may(request, "change", obj)

    def has_change_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return self.may(request, "change", obj)

    def has_delete_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return self.may(request, "delete", obj)

    def _within(self, rows: QuerySet[Row], projects: QuerySet[Project]) -> QuerySet[Row]:
        return rows.filter(**{f"{self.project_path}__in": projects})


class ProjectFilter(admin.RelatedFieldListFilter):
    """Names only the projects whose rows the user may see."""

    project_path = "pk"  # from a choice to its project

    def __init__(self, field: Any, *args: Any, **kwargs: Any) -> None:
        super().__init__(field, *args, **kwargs)
        self.title = field.related_model._meta.verbose_name

    def field_choices(self, field: Any, request: HttpRequest, model_admin: Any) -> Any:
        visible = {f"{self.project_path}__in": model_admin.visible_projects(request)}
        return field.get_choices(include_blank=False, limit_choices_to=visible, ordering=["name"])
