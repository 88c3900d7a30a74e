from rest_framework.permissions import BasePermission
from rest_framework.request import Request


class CanViewCampaigns(BasePermission):
    def has_permission(self, request: Request, view: object) -> bool:
        return request.user.has_perm("campaigns.view_campaign")
