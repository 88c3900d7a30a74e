"""Users, groups, API tokens and invitations."""

from typing import Any, cast

from django import forms
from django.contrib import admin, messages
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.models import Group, User
from django.contrib.auth.views import PasswordResetConfirmView
from django.db.models import ManyToManyField, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse_lazy
from django.views.decorators.http import require_http_methods
from rest_framework.authtoken import admin as token_admin
from rest_framework.authtoken.models import Token, TokenProxy

from errpara.campaigns.invitations import still_stands, tokens_of
from errpara.core.api_tokens import issue_token, revoke_token

admin.site.unregister([Group, TokenProxy, User])

CHECKBOXES: Any = {ManyToManyField: {"widget": forms.CheckboxSelectMultiple}}


@admin.register(User)
class UserAdmin(auth_admin.UserAdmin[User]):
    filter_horizontal, formfield_overrides = (), CHECKBOXES
    readonly_fields = ["last_login", "date_joined"]


@admin.register(Group)
class GroupAdmin(auth_admin.GroupAdmin):
    filter_horizontal, formfield_overrides = (), CHECKBOXES
    list_filter = [("user", admin.RelatedOnlyFieldListFilter)]


@admin.register(TokenProxy)
class TokenAdmin(token_admin.TokenAdmin):
    """Lists a user's own token only. It is a password, so no model permission opens another's."""

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        tokens = super().get_queryset(request)
        return tokens if request.user.is_superuser else tokens.filter(user=request.user.pk)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.is_superuser

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_superuser


@require_http_methods(["GET", "HEAD", "POST"])
def own_token(request: HttpRequest) -> HttpResponse:
    user = cast("User", request.user)
    if request.method == "POST":
        if "revoke" in request.POST:
            revoke_token(user=user)
            messages.success(request, "Your token no longer works.")
        else:
            issue_token(user=user)
        return redirect(request.path)
    context = {"title": "Your API token", "token": Token.objects.filter(user=user).first()}
    return render(request, "errpara/token.html", admin.site.each_context(request) | context)


class AcceptInvitation(PasswordResetConfirmView):
    """Where an invited colleague chooses their password. The link works once."""

    template_name = "errpara/invited.html"
    post_reset_login = True
    post_reset_login_backend = "django.contrib.auth.backends.ModelBackend"
    success_url = reverse_lazy("admin:index")
    title = "Choose your password"

    def get_user(self, uidb64: str) -> User | None:
        user, issuer = super().get_user(uidb64), self.kwargs["issuer"]
        self.token_generator = tokens_of(issuer)
        return user if user and still_stands(user, issuer=issuer) else None

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        context = admin.site.each_context(self.request) | super().get_context_data(**kwargs)
        return context if self.validlink else context | {"title": "This invitation has ended"}
