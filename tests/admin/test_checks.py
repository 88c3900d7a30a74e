from django.contrib import admin
from django.urls import reverse


def test_the_pages_pass_djangos_checks():
    """`errpara check` may run these before the addresses have registered any page."""
    assert reverse("admin:campaigns_entry_changelist")
    assert admin.site.check(None) == []
