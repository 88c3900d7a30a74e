"""The pages on which a campaign is shared or copied."""

from typing import cast

from django.contrib import messages
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from errpara.admin.forms import CloneForm, MemberForm, add_refusal
from errpara.campaigns.access import NO_ROLE, Rights, find_user, set_role
from errpara.campaigns.invitations import invitation_path, invite
from errpara.campaigns.lifecycle import clone_campaign
from errpara.campaigns.pages import CampaignPage
from errpara.core.addresses import site_url
from evaluation.errors import UserError


class People(CampaignPage):
    slug, title = "people", "People"
    is_shared = True

    def is_allowed(self) -> bool:
        return self.may.share

    def get(self, request: HttpRequest) -> HttpResponse:
        return self._show(MemberForm())

    def post(self, request: HttpRequest) -> HttpResponse:
        if leaving := request.POST.get("remove"):
            set_role(campaign=self.campaign, user=find_user(leaving), role=NO_ROLE)
        elif not (form := MemberForm(request.POST)).is_valid():
            return self._show(form)
        elif "invite" in request.POST:
            invite(campaign=self.campaign, **form.cleaned_data)
        else:
            user = find_user(form.cleaned_data["username"])
            set_role(campaign=self.campaign, user=user, role=form.cleaned_data["role"])
            if not (user.is_staff and user.is_active):
                messages.warning(request, f"{user} needs to be active staff to log in here.")
        is_still_owner = Rights(request.user, self.campaign).share
        return redirect(request.path if is_still_owner else "admin:index")

    def _show(self, form: MemberForm) -> HttpResponse:
        members = self.campaign.project.memberships.select_related("user")
        ordered = members.order_by("role", "user__username")
        issuer = cast("User", self.request.user)
        rows = [(each, invitation_path(each.user, issuer=issuer)) for each in ordered]
        return self.show(form=form, members=rows, site=site_url(self.request))


class Clone(CampaignPage):
    slug, title = "clone", "Clone"
    is_shared = True

    def is_allowed(self) -> bool:
        return self.may.clone

    def get(self, request: HttpRequest) -> HttpResponse:
        return self.show(form=CloneForm(initial={"name": f"{self.campaign} (copy)"}))

    def post(self, request: HttpRequest) -> HttpResponse:
        form, owner = CloneForm(request.POST), cast("User", request.user)
        if form.is_valid():
            try:
                copy = clone_campaign(campaign=self.campaign, owner=owner, **form.cleaned_data)
            except UserError as error:
                add_refusal(form, error)
            else:
                messages.success(request, "This is the copy. Check its settings, then start it.")
                return redirect(copy)
        return self.show(form=form)


PAGES: list[type[CampaignPage]] = [People, Clone]
