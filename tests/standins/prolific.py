"""Prolific's researcher API, and the participants on the other side of it."""

import json
import math
import re
import secrets
from copy import deepcopy
from datetime import UTC, datetime
from decimal import Decimal
from urllib.parse import urlencode

from .server import Failure, Refused, StandIn, is_web_address, json_reply, locked

FEE = Decimal(1) / 3  # the academic rate
MINIMUM_HOURLY = {"USD": 800, "GBP": 600}
PLACEHOLDERS = ("{{%PROLIFIC_PID%}}", "{{%STUDY_ID%}}", "{{%SESSION_ID%}}")
CODE_ACTIONS = {  # and the field that each needs
    "MANUALLY_REVIEW": "action",
    "AUTOMATICALLY_APPROVE": "action",
    "REQUEST_RETURN": "return_reason",
    "FIXED_SCREEN_OUT_PAYMENT": "slots",
    "ADD_TO_PARTICIPANT_GROUP": "participant_group",
    "REMOVE_FROM_PARTICIPANT_GROUP": "participant_group",
}
CATEGORIES = (
    *("TOO_QUICKLY", "TOO_SLOWLY", "FAILED_INSTRUCTIONS", "INCOMP_LONGITUDINAL", "FAILED_CHECK"),
    *("LOW_EFFORT", "MALINGERING", "NO_CODE", "BAD_CODE", "NO_DATA", "UNSUPP_DEVICE", "OTHER"),
)
MOVES = {
    ("UNPUBLISHED", "PUBLISH"): "ACTIVE",
    ("ACTIVE", "PAUSE"): "PAUSED",
    ("PAUSED", "START"): "ACTIVE",
    ("AWAITING REVIEW", "START"): "ACTIVE",
    ("COMPLETED", "START"): "ACTIVE",
    ("ACTIVE", "STOP"): "COMPLETED",
    ("PAUSED", "STOP"): "COMPLETED",
}
ENDED = ("AWAITING REVIEW", "COMPLETED")
EDITABLE = {"internal_name", "total_available_places", "submissions_config"}  # once published
LISTED = ("id", "name", "internal_name", "status", "total_available_places", "reward")
LANGUAGES = {
    "7": "Bengali",
    "11": "Catalan",
    "13": "Chinese",
    "19": "English",
    "23": "Farsi",
    "25": "French",
    "26": "Gaelic",
    "28": "German",
    "41": "Laotian",
    "43": "Lappish",
    "46": "Malay",
    "49": "Norwegian",
    "60": "Spanish",
    "63": "Tagalog-Filipino",
    "81": "Mandarin",
    "83": "Malayalam",
}
FILTERS = [
    *(
        {"filter_id": name, "type": "select", "data_type": "ChoiceID", "choices": choices}
        for name, choices in {
            "fluent-languages": LANGUAGES,
            "first-language": LANGUAGES,
            "current-country-of-residence": {"2": "Ireland", "45": "Canada"},
        }.items()
    ),
    {"filter_id": "approval_rate", "type": "range", "data_type": "integer", "min": 0, "max": 100},
    {"filter_id": "custom_blocklist", "type": "select", "data_type": "ParticipantID"},
    {
        "filter_id": "participant_group_blocklist",
        "type": "select",
        "data_type": "ParticipantGroupID",
    },
    {"filter_id": "custom_allowlist", "type": "select", "data_type": "ParticipantID"},
]
ROUTES = {}


def route(name):
    def register(method):
        ROUTES[name] = method
        return method

    return register


def error(status, detail, headers=None):
    body = {"status": status, "error_code": 140000, "title": "Request failed.", "detail": detail}
    return json_reply(status, {"error": body}, headers)


def require(condition, field, message):
    if not condition:
        raise Failure(error(400, {field: [message]}))


def find(table, key):
    if key not in table:
        raise Failure(error(404, "Not found."))
    return table[key]


def now():
    return datetime.now(UTC).isoformat().replace("+00:00", "Z")


def with_fee(cents):
    return cents + round(cents * FEE)


def objects(value):
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)


def validate(study, currency):
    for field in ("name", "description", "external_study_url"):
        require(isinstance(study.get(field), str) and study[field].strip(), field, "Required.")
    for field in ("internal_name", "metadata"):
        require(isinstance(study.get(field), str | None), field, "Must be a string.")
    for field in ("reward", "total_available_places", "estimated_completion_time"):
        value = study.get(field)
        require(type(value) is int and value > 0, field, "A positive integer is required.")

    url, option = study["external_study_url"], study.get("prolific_id_option")
    options = ("question", "url_parameters", "not_required")
    require(option in options, "prolific_id_option", f"Must be one of {options}.")
    require(is_web_address(url), "external_study_url", "Must be an HTTPS address.")
    rest = re.sub("|".join(map(re.escape, PLACEHOLDERS)), "", url)
    require(not re.search("(?i)[{}]|%7B%7B", rest), "external_study_url", "Bad placeholder.")
    identified = option != "url_parameters" or PLACEHOLDERS[0] in url
    require(identified, "external_study_url", f"Needs {PLACEHOLDERS[0]}.")

    minutes = study["estimated_completion_time"]
    least = 2 + 2 * minutes + 2 * math.sqrt(minutes)
    limit = study.get("maximum_allowed_time", least)
    enough = isinstance(limit, int | float) and limit >= least
    require(enough, "maximum_allowed_time", f"Must be at least {least:.2f}.")
    floor = MINIMUM_HOURLY[currency]
    require(study["reward"] * 60 >= floor * minutes, "reward", f"Below {floor} cents an hour.")

    config = study.get("submissions_config", {})
    require(isinstance(config, dict), "submissions_config", "Must be an object.")
    for field in config.keys() - {"auto_rejection_categories"}:
        known = field in ("max_submissions_per_participant", "max_concurrent_submissions")
        value = config[field]
        valid = value in (None, -1) or (type(value) is int and value > 0)
        require(known and valid, "submissions_config", f"Invalid {field}.")
    filters = study.get("filters") or []
    valid = objects(filters) and all("filter_id" in rule for rule in filters)
    require(valid, "filters", "Each filter needs a filter_id.")
    known = {each["filter_id"]: each for each in FILTERS}
    for rule in filters:
        require(rule["filter_id"] in known, "filters", "No such filter.")
        choices = known[rule["filter_id"]].get("choices")
        require(
            not choices or set(rule["selected_values"]) <= set(choices), "filters", "No choice."
        )
    validate_codes(study.get("completion_codes"))
    if action := screen_out(study):
        is_fair = floor / 60 <= action["fixed_screen_out_reward"] < study["reward"]
        require(is_fair, "completion_codes", "The screen-out reward is out of range.")


def screen_out(study):
    actions = (action for code in study["completion_codes"] for action in code["actions"])
    return next((each for each in actions if each["action"] == "FIXED_SCREEN_OUT_PAYMENT"), None)


def with_more_screen_outs(study, codes):
    """Of a published study's codes, only the slots for screen-outs can change, and only upwards."""
    changed = deepcopy(study)
    for code in codes:
        own = [each for each in changed["completion_codes"] if each["code"] == code.get("code")]
        old, new = screen_out({"completion_codes": own}), screen_out({"completion_codes": [code]})
        require(old and new, "completion_codes", "Cannot be changed.")
        is_raised = old | new == old | {"slots": new["slots"]} and new["slots"] >= old["slots"]
        require(is_raised, "completion_codes", "Only slots can be changed, and only upwards.")
        old.update(new)
    return changed["completion_codes"]


def validate_codes(codes):
    def check(condition, message):
        require(condition, "completion_codes", message)

    check(codes and objects(codes), "At least one code is required.")
    for code in codes:
        check(code.get("code") and code.get("code_type"), "A code needs code and code_type.")
        check(objects(code.get("actions")), "A code needs a list of action objects.")
        names = [action.get("action") for action in code["actions"]]
        for name, action in zip(names, code["actions"], strict=True):
            check(name in CODE_ACTIONS, f"{name} is not an action.")
            check(action.get(CODE_ACTIONS[name]), f"{name} needs {CODE_ACTIONS[name]}.")
        clash = "AUTOMATICALLY_APPROVE" in names and {"MANUALLY_REVIEW", "REQUEST_RETURN"} & {
            *names
        }
        check(not clash, f"{names} cannot be combined.")
    check(len({code["code"] for code in codes}) == len(codes), "Codes must be unique.")


class Prolific(StandIn):
    """`balance` is in cents and `payments` in whole units. `submissions` has the detail fields."""

    prefix = "/api/v1/"
    faults = {
        "throttle": error(429, "Request was throttled.", {"Retry-After": "0"}),
        "error": error(503, "Service unavailable."),
    }

    def __init__(self, token="made-up", currency="USD"):
        super().__init__()
        self.token, self.currency = token, currency
        self.balance = 1_000_000
        self.studies, self.submissions = {}, {}
        self.groups = {}  # id -> participants
        self._bulks = {}  # id -> [(submission, cents)]
        self._lagging = []  # bonuses paid but not yet shown
        self._charged = {}  # study id -> how many places the balance has been debited for
        self._stopped = set()
        self._unstarted = set()  # studies that were full, and have been given more places
        self.workspaces = {"w1": ["p1"]}
        self.has_screen_outs = True  # only selected workspaces do
        # What a full study becomes when a place reopens. Prolific's help pages say PAUSED.
        self.when_reopened = "ACTIVE"

    # The participant's side

    @locked
    def arrive(self, study_id, participant):
        study, earlier = self.studies[study_id], self._of(study_id)
        config = study.get("submissions_config", {})
        if study["status"] != "ACTIVE" or study["places_taken"] >= study["total_available_places"]:
            raise Refused("The study has no place on offer.")
        # Returned and timed-out attempts use up a participant's allowance too.
        own = sum(row["participant"] == participant for row in earlier)
        if 0 < (config.get("max_submissions_per_participant") or 1) <= own:
            raise Refused("The participant has had their turn.")
        active = sum(row["status"] == "ACTIVE" for row in earlier)
        if 0 < (config.get("max_concurrent_submissions") or -1) <= active:
            raise Refused("Too many participants are at work.")
        for rule in study.get("filters") or []:
            listed = participant in rule.get("selected_values", [])
            if rule["filter_id"] == ("custom_blocklist" if listed else "custom_allowlist"):
                raise Refused("The participant is not eligible.")
            if rule["filter_id"] == "participant_group_blocklist" and any(
                participant in self.groups[group] for group in rule["selected_values"]
            ):
                raise Refused("The participant is not eligible.")
        key, url = secrets.token_hex(12), study["external_study_url"]
        self.submissions[key] = {
            "id": key,
            "study_id": study_id,
            "participant": participant,
            "status": "ACTIVE",
            "started_at": now(),
            "bonus_payments": [],
            **dict.fromkeys(["completed_at", "entered_code", "return_requested"]),
        }
        self._refresh(study)
        for placeholder, value in zip(PLACEHOLDERS, (participant, study_id, key), strict=True):
            url = url.replace(placeholder, value)
        return key, url

    @locked
    def complete(self, submission_id, code):
        """A code that the study does not know is recorded, and left for review."""
        submission = self._leave(submission_id, ["ACTIVE"], "AWAITING REVIEW")
        submission |= {"entered_code": code, "completed_at": now()}
        codes = self.studies[submission["study_id"]]["completion_codes"]
        actions = [
            a["action"] for known in codes if known["code"] == code for a in known["actions"]
        ]
        if "REQUEST_RETURN" in actions:
            submission["return_requested"] = now()
        if "AUTOMATICALLY_APPROVE" in actions:
            self._move(submission, "APPROVED")
        if "FIXED_SCREEN_OUT_PAYMENT" in actions:
            self._screen_out(submission)

    def _screen_out(self, submission):
        study = self.studies[submission["study_id"]]
        self._move(submission, "SCREENED OUT")
        cents = screen_out(study)["fixed_screen_out_reward"]
        self.balance -= with_fee(cents)
        self.payments.append((submission["participant"], "screen-out", Decimal(cents).scaleb(-2)))
        if study["status"] == "ACTIVE" and self._is_out_of_screen_outs(study):
            study["status"] = "PAUSED"

    def _is_out_of_screen_outs(self, study):
        used = sum(row["status"] == "SCREENED OUT" for row in self._of(study["id"]))
        return (action := screen_out(study)) and used >= action["slots"]

    @locked
    def give_back(self, submission_id):
        self._leave(submission_id, ["ACTIVE", "AWAITING REVIEW", "TIMED-OUT"], "RETURNED")

    @locked
    def time_out(self, submission_id):
        self._leave(submission_id, ["ACTIVE"], "TIMED-OUT")

    @locked
    def auto_approve(self, submission_id):
        """The review period ends, which only affects work that awaits review."""
        if self.submissions[submission_id]["status"] == "AWAITING REVIEW":
            self._move(self.submissions[submission_id], "APPROVED")

    @locked
    def catch_up(self):
        for submission, cents in self._lagging:
            submission["bonus_payments"].append(cents)
        self._lagging.clear()

    def _leave(self, submission_id, allowed, status):
        submission = self.submissions[submission_id]
        if submission["status"] not in allowed:
            raise Refused(f"The submission is {submission['status']}.")
        self._move(submission, status)
        return submission

    # Requests

    def operation(self, request):
        parts = request.route.removeprefix(self.prefix).split("/")
        request.key = None
        if len(parts) > 1 and parts[1] not in ("", "me", "bonus-payments"):
            request.key, parts[1] = parts[1], "{id}"
        return f"{request.command} {'/'.join(parts)}"

    def act(self, operation, request):
        if request.headers.get("Authorization") != f"Token {self.token}":
            return error(401, "Invalid token.")
        handle = find(ROUTES, operation)
        data = request.query if request.command == "GET" else {}
        if request.body:
            if request.headers.get_content_type() != "application/json":
                return error(415, "Send application/json.")
            try:
                data = json.loads(request.body)
            except ValueError:
                data = None
            require(isinstance(data, dict), "body", "Must be a JSON object.")
        return json_reply(*handle(self, request.key, data))

    @route("GET workspaces/")
    def _list_workspaces(self, key, data):
        return 200, {"results": [{"id": each} for each in self.workspaces]}

    @route("GET workspaces/{id}/projects/")
    def _list_projects(self, key, data):
        return 200, {"results": [{"id": each} for each in find(self.workspaces, key)]}

    @route("GET projects/{id}/")
    def _get_project(self, key, data):
        homes = {project: name for name, own in self.workspaces.items() for project in own}
        return 200, {"id": key, "workspace": find(homes, key)}

    @route("GET workspaces/{id}/balance/")
    def _balance(self, key, data):
        find(self.workspaces, key)
        return 200, {"currency_code": self.currency, "available_balance": self.balance}

    @route("GET filters/")
    def _list_filters(self, key, data):
        return 200, {"results": FILTERS}

    @route("POST participant-groups/")
    def _create_group(self, key, data):
        require(data.get("name"), "name", "Required.")
        require(data.get("workspace_id") in self.workspaces, "workspace_id", "No such workspace.")
        self.groups[key := secrets.token_hex(12)] = set()
        return 201, {"id": key, "name": data["name"]}

    @route("GET participant-groups/{id}/participants/")
    def _list_members(self, key, data):
        return 200, {"results": [{"participant_id": each} for each in find(self.groups, key)]}

    @route("POST participant-groups/{id}/participants/")
    def _add_members(self, key, data):
        find(self.groups, key).update(data["participant_ids"])
        return self._list_members(key, data)

    @route("DELETE participant-groups/{id}/participants/")
    def _remove_members(self, key, data):
        find(self.groups, key).difference_update(data["participant_ids"])
        return self._list_members(key, data)

    @route("GET studies/")
    def _list_studies(self, key, data):
        rows = [{name: study[name] for name in LISTED} for study in self.studies.values()]
        return 200, self._page("studies/", rows[::-1], data)

    @route("POST studies/")
    def _create_study(self, key, data):
        validate(data, self.currency)
        is_allowed = self.has_screen_outs or not screen_out(data)
        require(is_allowed, "completion_codes", "Not available to this workspace.")
        projects = [None, *(each for own in self.workspaces.values() for each in own)]
        require(data.get("project") in projects, "project", "No such project.")
        key = secrets.token_hex(12)
        fixed = {"id": key, "status": "UNPUBLISHED", "places_taken": 0, "date_created": now()}
        self.studies[key] = {"internal_name": None} | data | fixed
        return 201, self.studies[key]

    @route("GET studies/{id}/")
    def _get_study(self, key, data):
        return 200, find(self.studies, key)

    @route("PATCH studies/{id}/")
    def _update_study(self, key, data):
        study = find(self.studies, key)
        published, places = study["status"] != "UNPUBLISHED", "total_available_places"
        if published and "completion_codes" in data:
            study["completion_codes"] = with_more_screen_outs(study, data.pop("completion_codes"))
        for field in data:
            editable = field in EDITABLE if published else field not in ("id", "status")
            require(editable, field, "Cannot be changed.")
        validate(study | data, self.currency)
        added = data.get(places, study[places]) - study[places]
        if published and added:
            require(added > 0, places, "Can only be increased.")
            self._reserve(study, data[places])
            if study["status"] in ENDED:
                self._unstarted.add(key)
        study |= data
        return 200, self._refresh(study)

    @route("POST studies/{id}/transition/")
    def _transition_study(self, key, data):
        study, action = find(self.studies, key), data.get("action")
        move = (study["status"], action)
        require(move in MOVES, "action", f"Cannot {action} a study that is {study['status']}.")
        if action == "PUBLISH":
            self._reserve(study, study["total_available_places"])
        if action == "START":
            require(not self._is_out_of_screen_outs(study), "action", "Raise the screen-out slots.")
            self._unstarted.discard(key)
            self._stopped.discard(key)
        if action == "STOP":
            self._stopped.add(key)
        study["status"] = MOVES[move]
        return 200, self._refresh(study)

    @route("GET submissions/")
    def _list_submissions(self, key, data):
        require("study" in data, "study", "Required.")
        found = self._of(find(self.studies, data["study"])["id"])
        shared = ("id", "status", "started_at", "completed_at", "return_requested")
        rows = [
            {name: row[name] for name in shared}
            | {"participant_id": row["participant"], "study_code": row["entered_code"]}
            | {"has_siblings": sum(r["participant"] == row["participant"] for r in found) > 1}
            for row in found
            if data.get("status", "").upper() in ("", row["status"].replace(" ", "_"))
        ]
        return 200, self._page("submissions/", rows, data)

    @route("GET submissions/{id}/")
    def _get_submission(self, key, data):
        return 200, find(self.submissions, key)

    @route("POST submissions/{id}/transition/")
    def _transition_submission(self, key, data):
        submission, action = find(self.submissions, key), data.get("action")
        status = {"APPROVE": "APPROVED", "REJECT": "REJECTED"}.get(action)
        require(status, "action", "Must be APPROVE or REJECT.")
        if action == "REJECT":
            require(len(data.get("message") or "") >= 100, "message", "Needs 100 characters.")
            require(data.get("rejection_category") in CATEGORIES, "rejection_category", "Invalid.")
        if (current := submission["status"]) != status:
            require(current == "AWAITING REVIEW", "action", f"Cannot {action} when {current}.")
            self._move(submission, status)
        return 200, {name: value for name, value in submission.items() if name != "bonus_payments"}

    @route("POST submissions/bonus-payments/")
    def _set_up_bonuses(self, key, data):
        require(data.get("study_id") in self.studies, "study_id", "No such study.")
        text, rows, bonuses = data.get("csv_bonuses"), self._of(data["study_id"]), []
        require(isinstance(text, str) and text.strip(), "csv_bonuses", "Required.")
        for line in text.strip().splitlines():
            who, _, amount = line.partition(",")
            valid = re.fullmatch(r"[0-9]+(\.[0-9]{1,2})?", amount) and Decimal(amount)
            require(valid, "csv_bonuses", f"Bad amount in {line!r}.")
            theirs = [row for row in rows if who in (row["id"], row["participant"])]
            require(theirs, "csv_bonuses", f"{who} did not take part in this study.")
            bonuses.append((theirs[0], int(Decimal(amount) * 100)))
        key, cents = secrets.token_hex(12), sum(cents for _, cents in bonuses)
        self._bulks[key] = bonuses
        costs = {"amount": cents, "fees": with_fee(cents) - cents, "total_amount": with_fee(cents)}
        return 201, {"id": key, "study": data["study_id"], "vat": 0, **costs}

    @route("POST bulk-bonus-payments/{id}/pay/")
    def _pay_bonuses(self, key, data):
        bonuses = find(self._bulks, key)
        cost = with_fee(sum(cents for _, cents in bonuses))
        require(cost <= self.balance, "balance", "Insufficient funds.")
        self.balance -= cost
        self._lagging += bonuses
        for submission, cents in bonuses:
            self.payments.append((submission["participant"], "bonus", Decimal(cents).scaleb(-2)))
        return 202, "The bonuses will be paid shortly."

    # Bookkeeping

    def _of(self, study_id):
        return [row for row in self.submissions.values() if row["study_id"] == study_id]

    def _reserve(self, study, places):
        cost = with_fee(study["reward"]) * (places - self._charged.get(study["id"], 0))
        require(cost <= self.balance, "balance", "Insufficient funds.")

    def _move(self, submission, status):
        study = self.studies[submission["study_id"]]
        submission["status"] = status
        if status == "APPROVED":
            reward = Decimal(study["reward"]).scaleb(-2)
            self.payments.append((submission["participant"], "reward", reward))
        self._refresh(study)

    def _refresh(self, study):
        """Recount a study, and charge for exactly the places that were or may yet be paid."""
        if study["status"] == "UNPUBLISHED":
            return study
        key, places = study["id"], study["total_available_places"]
        statuses = [row["status"] for row in self._of(key)]
        waiting = statuses.count("AWAITING REVIEW")
        done = waiting + statuses.count("APPROVED")
        study["places_taken"] = done + statuses.count("ACTIVE")
        if key in self._stopped | self._unstarted or done >= places:
            study["status"] = "AWAITING REVIEW" if waiting else "COMPLETED"
        elif study["status"] in ENDED:
            study["status"] = self.when_reopened
        charged = study["places_taken"] if key in self._stopped else places
        self.balance -= with_fee(study["reward"]) * (charged - self._charged.get(key, 0))
        self._charged[key] = charged
        return study

    def _page(self, path, rows, query):
        number, size = query.get("page", "1"), query.get("page_size", "20")
        require(re.fullmatch(r"([1-9]\d*) ([1-9]\d*)", f"{number} {size}"), "page", "Invalid.")
        number, size = int(number), min(int(size), self.page_size)
        pages = range(1, max(1, math.ceil(len(rows) / size)) + 1)
        if number not in pages:
            raise Failure(error(404, "Invalid page."))
        near = {"self": number, "next": number + 1, "previous": number - 1, "last": pages[-1]}
        hrefs = {n: f"{self.url}{path}?{urlencode(query | {'page': n})}" for n in pages}
        return {
            "results": rows[(number - 1) * size : number * size],
            "_links": {name: {"href": hrefs.get(n)} for name, n in near.items()},
            "meta": {"count": len(rows)},
        }
