"""What the tests do inside the upgraded installation, by way of `errpara shell`."""

import json

from errpara.campaigns.lifecycle import configure
from errpara.campaigns.models import Campaign
from errpara.campaigns.reports.report import build_report
from errpara.exports.tables import TABLES, export_lines
from errpara.studies.models import EditRequest, Paraphrase
from hits.models import Assignment
from tests import toy
from tests.studies.systems.comparison import rate


def read_all():
    def tables(campaign):
        for name, table in TABLES.items():
            lines = export_lines(table.serializer, table.rows(campaign), "jsonl")
            yield name, [json.loads(line) for line in lines]

    return {
        each.name: {"report": build_report(each), "tables": dict(tables(each))}
        for each in Campaign.objects.all()
    }


def finish_halfway():
    """Its own team comes back, with newcomers to vote. Returns the terms that they worked on."""

    def reply(content):
        return f"{content['span']} indeed" if "span" in content else True

    campaign = Campaign.objects.get(name="halfway")
    configure(campaign=campaign, settings={"verify_wait_minutes": 5})  # which renews the terms
    old_hits = campaign.hits().count()
    team = [*campaign.project.workers.exclude(channel="files")]
    for worker in team:
        toy.do_all(worker, reply)
    toy.run(campaign)
    toy.verify(campaign, [], [], [])
    work = Assignment.objects.filter(hit__in=campaign.hits(), status="submitted")
    paraphrases = Paraphrase.objects.of(campaign)
    return {
        "state": campaign.state,
        "has_new_hits": campaign.hits().count() > old_hits,
        "terms": sorted(set(work.values_list("hit__batch__kind", "hit__slots", "reward"))),
        "votes": sorted(set(paraphrases.values_list("votes", flat=True))),
        "edits_and_drafts": EditRequest.objects.count()
        + Paraphrase.objects.filter(span=None).count(),
        "cap": campaign.project.budget,
    }


def finish_systems():
    rate(campaign := Campaign.objects.get(name="systems"))
    work = Assignment.objects.filter(hit__in=campaign.hits())
    return {
        "state": campaign.state,
        "ranking": [each["system"] for each in build_report(campaign)["ranking"]],
        "rewards": sorted(set(work.values_list("reward", flat=True))),
        "cap": campaign.project.budget,
    }
