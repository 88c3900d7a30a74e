from collections.abc import Callable
from typing import Any

from django.db.models import Q, QuerySet
from django.http import StreamingHttpResponse
from django.utils import timezone
from django_filters import rest_framework as filters
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, viewsets
from rest_framework.decorators import action
from rest_framework.exceptions import NotFound, PermissionDenied, ValidationError
from rest_framework.request import Request
from rest_framework.response import Response

from errpara.api import inputs, outputs
from errpara.api.views.base import (
    A_FILE,
    ByExtension,
    CampaignView,
    View,
    blaming_the_request,
    download,
)
from errpara.campaigns import lifecycle
from errpara.campaigns.access import Rights, campaigns_for, corpora_for, find_user, set_role
from errpara.campaigns.configuration import draft_campaign, value_of
from errpara.campaigns.editions import values_by_language
from errpara.campaigns.lifecycle import clone_campaign
from errpara.campaigns.models import Campaign
from errpara.campaigns.progress import measure_progress
from errpara.campaigns.registry import preset_choices, study_of
from errpara.campaigns.reports.report import build_report
from errpara.campaigns.states import pause_campaign
from errpara.core.languages import named_language
from errpara.corpus.uploads import uploaded
from errpara.exports.archives import import_bundle
from errpara.studies.error_driven import supplied_translations
from errpara.studies.systems.fixes import fix_errors
from errpara.studies.variants.gain_rating import rate_gain

Detail = outputs.CampaignDetailSerializer
NAME = r"\w[\w .+()-]*"


class CampaignFilter(filters.FilterSet):
    corpus = filters.CharFilter(method="on_corpus")
    preset = filters.ChoiceFilter(choices=list(preset_choices().items()))

    class Meta:
        model = Campaign
        fields = ["state", "preset"]

    def on_corpus(self, campaigns: QuerySet[Campaign], _: str, name: str) -> QuerySet[Campaign]:
        return campaigns.filter(Q(corpus__name=name) | Q(corpus__edition_of__name=name))


class CampaignViewSet(mixins.ListModelMixin, viewsets.ViewSetMixin, CampaignView):
    queryset = Campaign.objects.none()
    serializer_class = outputs.CampaignSerializer
    filter_backends = [filters.DjangoFilterBackend]
    filterset_class = CampaignFilter
    lookup_field = "name"
    lookup_value_regex = NAME

    @property
    def by_language(self) -> bool:  # type: ignore[override]
        return self.action in ("retrieve", "partial_update", "rate_gain", "characters", "report")

    def get_queryset(self) -> QuerySet[Campaign]:
        return campaigns_for(self.request.user).filter(edition_of=None).select_related("corpus")

    @extend_schema(request=inputs.CampaignInput, responses={201: Detail})
    def create(self, request: Request) -> Response:
        """Create a draft, which you own. Settings that are left out are the preset's."""
        self.require("campaigns.add_campaign")
        given = self.given(inputs.CampaignInput)
        if not (corpus := corpora_for(request.user).filter(name=given.pop("corpus")).first()):
            raise ValidationError({"corpus": "You have no corpus of this name."})
        with blaming_the_request():
            campaign = draft_campaign(corpus=corpus, **given)
            lifecycle.create_campaign(campaign=campaign, owner=self.user)
        return self.reply(Detail, campaign, 201)

    @extend_schema(responses=Detail)
    def retrieve(self, request: Request, name: str) -> Response:
        return self.reply(Detail, self.campaign)

    @extend_schema(request=inputs.SettingsInput, responses=Detail)
    def partial_update(self, request: Request, name: str) -> Response:
        """Change settings, and recompute what depended on them."""
        campaign = self.campaign if self.lang else self.main
        given = self.given(
            inputs.SettingsInput, partial=True, context={"currency": campaign.currency}
        )
        if not self.lang:
            first = values_by_language(campaign, given)[campaign.target_language]
            if any(given[n] == value != value_of(campaign, n) for n, value in first.items()):
                self.refuse_if_several()
        lifecycle.configure(campaign=campaign, settings=given)
        campaign.refresh_from_db()
        return self.reply(Detail, campaign)

    def destroy(self, request: Request, name: str) -> Response:
        """Delete a campaign that has no answers and no payments."""
        self.require_here("campaigns.delete_campaign")
        self.given_nothing()
        lifecycle.delete_campaign(campaign=self.campaign)
        return Response(status=204)

    @extend_schema(request=None, responses=Detail)
    @action(["post"], detail=True)
    def start(self, request: Request, name: str) -> Response:
        """Start a draft, or resume a paused campaign."""
        self.given_nothing()
        lifecycle.start_campaign(campaign=self.campaign)
        return self.reply(Detail, self.campaign)

    @extend_schema(request=None, responses=Detail)
    @action(["post"], detail=True)
    def pause(self, request: Request, name: str) -> Response:
        """Stop machine work, and hand out no more HITs."""
        self.given_nothing()
        pause_campaign(campaign=self.campaign)
        return self.reply(Detail, self.campaign)

    @extend_schema(request=None, responses=outputs.CountSerializer)
    @action(["post"], detail=True)
    def retry(self, request: Request, name: str) -> Response:
        """Try the failed sentences again."""
        self.given_nothing()
        return Response({"count": lifecycle.retry_failed(campaign=self.campaign)})

    @extend_schema(request=inputs.CloneInput, responses={201: Detail})
    @action(["post"], detail=True, for_viewers=True)
    def clone(self, request: Request, name: str) -> Response:
        """Make a draft with the same corpus and settings."""
        self._require_leave_to_clone()
        given = self.given(inputs.CloneInput)
        return self.reply(
            Detail, clone_campaign(campaign=self.campaign, owner=self.user, **given), 201
        )

    @extend_schema(request=None, responses={200: Detail, 201: Detail})
    @action(["post"], detail=True, url_path="rate-gain", for_viewers=True)
    def rate_gain(self, request: Request, name: str) -> Response:
        """Draft a blind comparison of the original and the delivered translations.

        Asking again for the same translations gives the same campaign, with 200.
        """
        self._require_leave_to_clone()
        self.given_nothing()
        return self._follow_up(rate_gain)

    @extend_schema(request=inputs.FixInput, responses={200: Detail, 201: Detail})
    @action(["post"], detail=True, for_viewers=True)
    def fix(self, request: Request, name: str) -> Response:
        """Draft a campaign that mends the errors that raters marked in one system.

        Asking again for the same errors gives the same campaign, with 200.
        """
        self._require_leave_to_clone()
        given = self.given(inputs.FixInput)
        return self._follow_up(fix_errors, **given)

    def _follow_up(self, draft: Callable[..., Campaign], **given: Any) -> Response:
        began = timezone.now()
        campaign = draft(campaign=self.campaign, owner=self.user, **given)
        return self.reply(Detail, campaign, 201 if campaign.created_at >= began else 200)

    def _require_leave_to_clone(self) -> None:
        if not Rights(self.user, self.campaign).clone:
            raise PermissionDenied("This needs an owner, or the permission to add campaigns.")

    @extend_schema(responses=outputs.ProgressSerializer)
    @action(detail=True)
    def progress(self, request: Request, name: str) -> Response:
        """Where the campaign stands, what it has cost, and what to do next."""
        standing = {"campaign": self.campaign, "progress": measure_progress(self.campaign)}
        return self.reply(outputs.ProgressSerializer, standing)

    @extend_schema(responses=outputs.ChargeSerializer(many=True))
    @action(detail=True, pagination_class=None, filter_backends=())
    def characters(self, request: Request, name: str) -> Response:
        """What is still to be sent to hosted engines, before any variant."""
        return self.reply(outputs.ChargeSerializer, study_of(self.campaign).guide.charges())

    @extend_schema(responses=OpenApiTypes.OBJECT)
    @action(detail=True)
    def report(self, request: Request, name: str) -> Response:
        return Response(build_report(self.campaign, reuse=True))


class Languages(CampaignView):
    by_language = False

    @extend_schema(request=inputs.LanguageInput, responses={201: Detail})
    def post(self, request: Request, name: str) -> Response:
        """Add a target language. It gets the verified rewrites with no new work by people."""
        given = self.given(inputs.LanguageInput)
        self.main.refuse_if_archive()
        with blaming_the_request():
            language = given.pop("language")
            lifecycle.add_language(campaign=self.main, language=language, settings=given)
        return self.reply(Detail, self.main, 201)


class LanguageDetail(CampaignView):
    by_language = False

    @extend_schema(responses={204: None})
    def delete(self, request: Request, name: str, language: str) -> Response:
        """Delete a further language with its translations. People's work stays."""
        self.require_here("campaigns.delete_campaign")
        self.given_nothing()
        code = named_language(language)  # exactly, lest pt-PT delete pt-BR
        if not code or all(code != each.target_language for each in self.main.languages()):
            raise NotFound(f"{self.main} does not translate into {language}.")
        lifecycle.remove_language(campaign=self.main, language=code)
        return Response(status=204)


class Members(CampaignView):
    for_owners, by_language = True, False
    pagination_class = None

    @extend_schema(responses=outputs.MemberSerializer(many=True))
    def get(self, request: Request, name: str) -> Response:
        members = self.campaign.project.memberships.select_related("user").order_by("pk")
        return self.reply(outputs.MemberSerializer, members)

    @extend_schema(request=inputs.MemberInput, responses=outputs.MemberSerializer(many=True))
    def post(self, request: Request, name: str) -> Response:
        """Give a user a role, or with `none` take it away."""
        if not Rights(self.user, self.campaign).share:
            raise PermissionDenied("Only a superuser may name a shared campaign’s first owner.")
        given = self.given(inputs.MemberInput)
        with blaming_the_request():
            user = find_user(given["username"])
        set_role(campaign=self.campaign, user=user, role=given["role"])
        return self.get(request, name)


class PendingTexts(CampaignView):
    content_negotiation_class = ByExtension

    @extend_schema(responses=A_FILE)
    def get(self, request: Request, name: str) -> StreamingHttpResponse:
        """List the texts that your own system is to translate, with the engine `file`."""
        lines = (f"{text}\n" for text in supplied_translations.pending_texts(self.campaign))
        return download(f"{self.campaign}-pending.txt", "text/plain; charset=utf-8", lines)


class Translations(CampaignView):
    @extend_schema(
        request={"multipart/form-data": inputs.TranslationsInput},
        responses=outputs.TranslationsSerializer,
    )
    def post(self, request: Request, name: str) -> Response:
        """Hand in your system's translations, with the engine `file`."""
        given = self.given(inputs.TranslationsInput)
        encoding = given.pop("encoding")
        with blaming_the_request():
            files = {field: uploaded(upload, encoding) for field, upload in given.items()}
            texts = {field: file.decode() for field, file in files.items()}
        count = supplied_translations.supply_translations(campaign=self.campaign, **texts)
        return Response(
            {"count": count, "notes": [n for file in files.values() for n in file.notes]}
        )


class Datasets(View):
    @extend_schema(request={"multipart/form-data": inputs.DatasetInput}, responses={201: Detail})
    def post(self, request: Request) -> Response:
        """Import a dataset bundle, as a campaign that can be read but not run."""
        self.require("campaigns.add_campaign")
        given = self.given(inputs.DatasetInput)
        with blaming_the_request():
            campaign = import_bundle(stream=given["file"], name=given["name"], owner=self.user)
        return self.reply(Detail, campaign, 201)
