"""A newcomer on the open link, and the same person on another device."""

import pytest
from playwright.sync_api import expect

from hits.models import Project, Worker
from tests.browser.conftest import PHONE, inspect, press


@pytest.mark.parametrize("device", [PHONE, {}], ids=["phone", "desktop"])
def test_a_person_is_stored_once_and_only_when_they_agree(open_page, transactional_db, device):
    project = Project.objects.create(name="study", status="open", consent_text="We study words.")
    project.batches.create(kind="paraphrase", language="en", reward=1, minutes=60)

    def join(answer):
        page = open_page(project.open_link, **device)
        page.get_by_label("Your name and email address").fill("Ann Lee, ann@example.org")
        press(page, "Start")
        press(page, answer)
        return page

    expect((page := join("I do not agree")).get_by_text("not to take part")).to_be_visible()
    inspect(page, "open-link-refused")
    assert not Worker.objects.exists()
    expect(join("I agree").get_by_text("You are worker")).to_be_visible()
    expect((page := join("I agree")).get_by_role("alert")).to_contain_text("already joined")
    inspect(page, "open-link-taken")
    assert Worker.objects.get().note == "Ann Lee, ann@example.org"
