"""Mechanical Turk's requester API, and the workers on the other side of it."""

import hashlib
import html
import json
import re
import time
import uuid
from decimal import ROUND_HALF_UP, Decimal
from urllib.parse import parse_qsl, urlencode, urlsplit
from xml.etree import ElementTree

from .server import Failure, Refused, Reply, StandIn, is_web_address, json_reply, locked

SCHEMAS = "http://mechanicalturk.amazonaws.com/AWSMechanicalTurkDataSchemas/"
QUESTION = "{" + SCHEMAS + "2006-07-14/ExternalQuestion.xsd}"
ANSWERS = SCHEMAS + "2005-10-01/QuestionFormAnswers.xsd"
TARGET = "MTurkRequesterServiceV20170117."
DAY = 86400
CENT = Decimal("0.01")
MASTERS = {"2F1QJWKUDD8XADTFD2Q0G6UTO95ALH", "2ARFPLSP75KLA8M8DH1HTEQVJT3SY6"}
LOCALE = "00000000000000000071"
BUILT_IN = {"000000000000000000L0", "00000000000000000040", "00000000000000000060", LOCALE}
# The fewest and the most values that each comparator takes.
COMPARATORS = {
    **dict.fromkeys(["Exists", "DoesNotExist"], (0, 0)),
    **dict.fromkeys(["In", "NotIn"], (1, 30)),
    **dict.fromkeys(["EqualTo", "NotEqualTo", "LessThan", "GreaterThan"], (1, 1)),
    **dict.fromkeys(["LessThanOrEqualTo", "GreaterThanOrEqualTo"], (1, 1)),
}
# boto3 checks types and required members, but leaves patterns and upper limits to the server.
PATTERNS = {
    **dict.fromkeys(["HITId", "HITTypeId", "AssignmentId"], r"[A-Z0-9]{1,64}"),
    **dict.fromkeys(["Reward", "BonusAmount"], r"[0-9]+(\.[0-9]{0,2})?"),
    **dict.fromkeys(["RequesterFeedback", "Reason"], r"[^\x00-\x08\x0b\x0c\x0e-\x1f]*"),
    "WorkerId": r"A[A-Z0-9]{1,63}",
    "QualificationTypeStatus": r"Active|Inactive",
    "NextToken": r"from-[0-9]+",
}
RANGES = {  # of a number, or of a string's length
    "Title": (1, 128),
    "Description": (1, 2000),
    "Keywords": (0, 1000),
    "RequesterAnnotation": (0, 255),
    "RequesterFeedback": (0, 1024),
    "UniqueRequestToken": (1, 64),
    "QualificationRequirements": (0, 10),
    "AssignmentDurationInSeconds": (30, 365 * DAY),
    "LifetimeInSeconds": (30, 365 * DAY),
    "AutoApprovalDelayInSeconds": (0, 30 * DAY),
    "MaxAssignments": (1, 10**9),
    "MaxResults": (1, 100),
}
OPERATIONS = {}


def handles(name):
    def register(method):
        OPERATIONS[name] = method
        return method

    return register


def reply(status, data):
    return json_reply(status, data, {"Content-Type": "application/x-amz-json-1.1"})


def error(kind, message, status=400, **more):
    return reply(status, {"__type": kind, "Message": message, **more})


def require(condition, message, code="InvalidParameterValue"):
    if not condition:
        more = {"TurkErrorCode": f"AWS.MechanicalTurk.{code}"} if code else {}
        raise Failure(error("RequestError", f"{message} ({time.time() * 1000:.0f})", **more))


def validate(params):
    for name, value in params.items():
        if name in PATTERNS:
            require(re.fullmatch(PATTERNS[name], value), f"{name} must match {PATTERNS[name]}.")
        if name in RANGES:
            low, high = RANGES[name]
            size = value if isinstance(value, int) else len(value)
            require(low <= size <= high, f"{name} must be within {low} to {high}.")
        if isinstance(value, str):
            require(max(value, default="") <= "\uffff", f"{name} has an unsupported character.")


def external_url(question):
    def check(condition, problem):
        require(condition, f"There was an error parsing the question: {problem}.", "XMLParseError")

    require(len(question.encode()) <= 65535, "Question is over 65,535 bytes.")
    try:
        root = ElementTree.fromstring(question)
    except ElementTree.ParseError as problem:
        check(False, problem)
    expected = [QUESTION + name for name in ("ExternalQuestion", "ExternalURL", "FrameHeight")]
    check([element.tag for element in root.iter()] == expected, f"expected {expected}")
    url, height = ((child.text or "").strip() for child in root)
    check(height.isdecimal(), "FrameHeight is not a whole number")
    require(is_web_address(url), "ExternalURL must use HTTPS.")
    return url


def with_fee(amount, percent=20):
    return amount + max(CENT, (amount * percent / 100).quantize(CENT, ROUND_HALF_UP))


def make_id(*parts):
    return "3" + hashlib.sha256(repr(parts or uuid.uuid4()).encode()).hexdigest()[:29].upper()


def find(table, key, kind):
    require(key in table, f"{kind} {key} does not exist.", f"{kind}DoesNotExist")
    return table[key]


def page(status, body):
    document = f'<!doctype html><html lang="en"><title>MTurk stand-in</title>{body}</html>'
    return Reply(status, document, {"Content-Type": "text/html; charset=utf-8"})


class MTurk(StandIn):
    """Times in `hits` and `assignments` are seconds since the epoch, as on the wire."""

    faults = {
        "throttle": error("ThrottlingException", "Rate exceeded"),
        "error": error("ServiceFault", "The service is temporarily unavailable.", 500),
    }

    def __init__(self):
        super().__init__()
        self.balance = Decimal("10000.00")
        self.hit_types, self.assignments, self.qualification_types = {}, {}, {}
        self.qualifications = {}  # (type id, worker id) -> the request that granted it
        self.bonuses = []
        self._hits, self._tokens = {}, {}
        self._accepted = {}  # assignment id -> the assignment, until it is submitted or returned
        self._charged = {}  # HIT id -> how many assignments the balance has been debited for

    @property
    @locked
    def hits(self):
        for hit in self._hits.values():
            self._refresh(hit)
        return self._hits

    # The worker's side

    @locked
    def preview_url(self, hit_id):
        return self._address(hit_id, assignmentId="ASSIGNMENT_ID_NOT_AVAILABLE", hitId=hit_id)

    @locked
    def accept(self, hit_id, worker_id):
        """The frame's address. A worker who already holds the HIT gets the same one again."""
        hit = self._refresh(self._hits[hit_id])
        held = self._of(self._accepted, hit_id, worker_id)
        assignment = held[0] if held else self._assign(hit, worker_id)
        return self._address(
            hit_id,
            assignmentId=assignment["AssignmentId"],
            hitId=hit_id,
            workerId=worker_id,
            turkSubmitTo=self.url,
        )

    @locked
    def give_back(self, hit_id, worker_id):
        self._release(hit_id, worker_id)
        self._refresh(self._hits[hit_id])

    @locked
    def submit(self, hit_id, worker_id, answers=None):
        """Returns the assignment's id."""
        assignment, hit, now = self._release(hit_id, worker_id), self._hits[hit_id], time.time()
        fields = "".join(
            f"<Answer><QuestionIdentifier>{html.escape(name)}</QuestionIdentifier>"
            f"<FreeText>{html.escape(value)}</FreeText></Answer>"
            for name, value in (answers or {}).items()
        )
        self.assignments[assignment["AssignmentId"]] = assignment | {
            "AssignmentStatus": "Submitted",
            "SubmitTime": now,
            "AutoApprovalTime": now + hit["AutoApprovalDelayInSeconds"],
            "Answer": f'<QuestionFormAnswers xmlns="{ANSWERS}">{fields}</QuestionFormAnswers>',
        }
        self._refresh(hit)
        return assignment["AssignmentId"]

    @locked
    def auto_approve(self, assignment_id):
        """The review period ends, which changes nothing for work already decided."""
        if self.assignments[assignment_id]["AssignmentStatus"] == "Submitted":
            self._approve({"AssignmentId": assignment_id})

    @locked
    def forget_tokens(self):
        self._tokens.clear()

    def _assign(self, hit, worker_id):
        hit_id = hit["HITId"]
        if hit["HITStatus"] != "Assignable":
            raise Refused("The HIT is full or has expired.")
        if self._of(self.assignments, hit_id, worker_id):
            raise Refused("The worker has already done this HIT.")
        for rule in hit["QualificationRequirements"]:
            kind = rule["QualificationTypeId"]
            barred = "DoesNotExist" if (kind, worker_id) in self.qualifications else "Exists"
            if kind in self.qualification_types and rule["Comparator"] == barred:
                raise Refused("The worker does not qualify.")
        slots = (make_id(hit_id, slot) for slot in range(hit["MaxAssignments"]))
        key = next(key for key in slots if not (key in self._accepted or key in self.assignments))
        self._accepted[key] = {
            "AssignmentId": key,
            "HITId": hit_id,
            "WorkerId": worker_id,
            "AcceptTime": time.time(),
        }
        self._refresh(hit)
        return self._accepted[key]

    def _release(self, hit_id, worker_id):
        if not (held := self._of(self._accepted, hit_id, worker_id)):
            raise Refused("The worker does not hold this HIT.")
        return self._accepted.pop(held[0]["AssignmentId"])

    def _address(self, hit_id, **params):
        parts = urlsplit(external_url(self._hits[hit_id]["Question"]))
        return parts._replace(query=f"{parts.query}&{urlencode(params)}".lstrip("&")).geturl()

    # Requests

    def serve(self, request):
        if (request.command, request.route) == ("POST", "/mturk/externalSubmit"):
            return self._external_submit(dict(parse_qsl(request.body.decode(), True)))
        if request.command != "GET":
            return super().serve(request)
        if request.route != "/frame" or "src" not in request.query:
            return page(404, "<h1>Not found</h1>")
        source = html.escape(request.query["src"])
        return page(200, f'<iframe title="HIT" src="{source}" width="100%" height="900"></iframe>')

    @locked
    def _external_submit(self, form):
        assignment = self._accepted.get(form.pop("assignmentId", None))
        if not (assignment and form):
            return page(400, "<h1>This needs an accepted assignmentId and one more field</h1>")
        self.submit(assignment["HITId"], assignment["WorkerId"], form)
        return page(200, "<h1>HIT submitted</h1>")

    def operation(self, request):
        return request.headers.get("X-Amz-Target", "").removeprefix(TARGET)

    def act(self, operation, request):
        if operation not in OPERATIONS or (request.command, request.route) != ("POST", "/"):
            return error("UnknownOperationException", f"No operation {operation!r} here.")
        if "/us-east-1/mturk-requester/" not in request.headers.get("Authorization", ""):
            return error("InvalidSignatureException", "Sign requests for us-east-1.")
        params = json.loads(request.body)
        validate(params)
        return reply(200, OPERATIONS[operation](self, params) or {})

    @handles("GetAccountBalance")
    def _get_balance(self, params):
        for hit in self._hits.values():
            self._refresh(hit)
        return {"AvailableBalance": f"{self.balance:.2f}"}

    @handles("CreateHITType")
    def _create_type(self, params):
        values = {"AutoApprovalDelayInSeconds": 30 * DAY, "QualificationRequirements": []} | params
        values["Reward"] = f"{Decimal(params['Reward']):.2f}"
        for rule in values["QualificationRequirements"]:
            kind, comparator = rule["QualificationTypeId"], rule["Comparator"]
            if kind not in BUILT_IN | MASTERS:
                find(self.qualification_types, kind, "QualificationType")
            require(comparator in COMPARATORS, f"{comparator} is not a comparator.")
            low, high = COMPARATORS[comparator]
            field = "LocaleValues" if kind == LOCALE else "IntegerValues"
            count = len(rule.get(field, []))
            require(low <= count <= high, f"{comparator} takes {low} to {high} {field}.")
        key = make_id(json.dumps(values, sort_keys=True))
        self.hit_types[key] = values | {"HITTypeId": key}
        return {"HITTypeId": key}

    @handles("CreateHITWithHITType")
    def _create_hit(self, params):
        kind = find(self.hit_types, params["HITTypeId"], "HITType")
        external_url(params.get("Question", ""))
        token = ("HIT", params.get("UniqueRequestToken") or make_id())
        first = self._tokens.get(token)
        require(not first, f'The HIT with ID "{first}" already exists.', "HitAlreadyExists")
        key, now = make_id(), time.time()
        kept = ("Question", "RequesterAnnotation")
        hit = kind | {name: params[name] for name in kept if name in params}
        hit |= {
            "HITId": key,
            "HITGroupId": make_id("group", kind["HITTypeId"]),
            "MaxAssignments": params.get("MaxAssignments", 1),
            "CreationTime": now,
            "Expiration": now + params["LifetimeInSeconds"],
            "HITReviewStatus": "NotReviewed",
        }
        self._afford(self._price(hit) * hit["MaxAssignments"])
        self._hits[key], self._tokens[token] = hit, key
        return {"HIT": self._refresh(hit)}

    @handles("GetHIT")
    def _get_hit(self, params):
        return {"HIT": self._hit(params)}

    @handles("ListHITs")
    def _list_hits(self, params):
        return self._page("HITs", list(reversed(self.hits.values())), params)

    @handles("UpdateExpirationForHIT")
    def _update_expiration(self, params):
        hit = self._hit(params)
        token = self._unused("expiry", f"{hit['HITId']}{int(params['ExpireAt'])}")
        self._tokens[token] = True
        hit["Expiration"] = max(params["ExpireAt"], int(time.time()))
        self._refresh(hit)

    @handles("ListAssignmentsForHIT")
    def _list_assignments(self, params):
        statuses = {"Submitted", "Approved", "Rejected"}
        wanted = set(params.get("AssignmentStatuses") or statuses)
        require(wanted <= statuses, f"AssignmentStatuses must be among {sorted(statuses)}.")
        rows = self._of(self.assignments, self._hit(params)["HITId"])
        rows = [row for row in rows if row["AssignmentStatus"] in wanted]
        return self._page("Assignments", rows, params)

    @handles("GetAssignment")
    def _get_assignment(self, params):
        assignment = self._assignment(params)
        return {"Assignment": assignment, "HIT": self._hit(assignment)}

    @handles("ApproveAssignment")
    def _approve(self, params):
        allowed = ["Submitted", "Rejected"] if params.get("OverrideRejection") else ["Submitted"]
        assignment, hit = self._decide(params, allowed, "Approved", "ApprovalTime")
        self.payments.append((assignment["WorkerId"], "reward", Decimal(hit["Reward"])))

    @handles("RejectAssignment")
    def _reject(self, params):
        require(params["RequesterFeedback"].strip(), "RequesterFeedback is required.")
        self._decide(params, ["Submitted"], "Rejected", "RejectionTime")

    @handles("SendBonus")
    def _send_bonus(self, params):
        worker, amount = params["WorkerId"], Decimal(params["BonusAmount"])
        require(self._assignment(params)["WorkerId"] == worker, "That is another worker's work.")
        require(amount > 0 and params["Reason"].strip(), "A bonus needs an amount and a reason.")
        token = self._unused("bonus", params.pop("UniqueRequestToken", None) or make_id())
        self._afford(with_fee(amount))
        self.balance -= with_fee(amount)
        self._tokens[token] = True
        self.bonuses.append(params | {"BonusAmount": f"{amount:.2f}", "GrantTime": time.time()})
        self.payments.append((worker, "bonus", amount))

    @handles("ListBonusPayments")
    def _list_bonuses(self, params):
        require(("HITId" in params) != ("AssignmentId" in params), "Give HITId or AssignmentId.")
        if "HITId" in params:
            assignments = self._of(self.assignments, self._hit(params)["HITId"])
        else:
            assignments = [self._assignment(params)]
        keys = {assignment["AssignmentId"] for assignment in assignments}
        rows = [bonus for bonus in self.bonuses if bonus["AssignmentId"] in keys]
        return self._page("BonusPayments", rows, params)

    @handles("CreateQualificationType")
    def _create_qualification(self, params):
        key = make_id("qualification", params["Name"])
        require(
            key not in self.qualification_types,
            "You have already created a QualificationType with this name.",
            "QualificationTypeAlreadyExists",
        )
        more = {"QualificationTypeId": key, "CreationTime": time.time(), "IsRequestable": True}
        self.qualification_types[key] = params | more
        return {"QualificationType": self.qualification_types[key]}

    @handles("ListQualificationTypes")
    def _list_qualifications(self, params):
        query, searched = params.get("Query", "").lower(), ("Name", "Description", "Keywords")
        rows = [
            kind
            for kind in reversed(self.qualification_types.values())
            if any(query in kind.get(field, "").lower() for field in searched)
        ]
        return self._page("QualificationTypes", rows, params)

    @handles("AssociateQualificationWithWorker")
    def _grant(self, params):
        find(self.qualification_types, params["QualificationTypeId"], "QualificationType")
        key = (params["QualificationTypeId"], params["WorkerId"])
        self.qualifications[key] = {"IntegerValue": 1, "SendNotification": True} | params

    @handles("DisassociateQualificationFromWorker")
    def _revoke(self, params):
        key = (params["QualificationTypeId"], params["WorkerId"])
        find(self.qualifications, key, "Qualification")
        del self.qualifications[key]

    # Bookkeeping

    def _hit(self, params):
        return self._refresh(find(self._hits, params["HITId"], "HIT"))

    def _assignment(self, params):
        return find(self.assignments, params["AssignmentId"], "Assignment")

    def _of(self, table, hit_id, worker_id=None):
        rows = (row for row in table.values() if row["HITId"] == hit_id)
        return [row for row in rows if worker_id in (None, row["WorkerId"])]

    def _unused(self, kind, token):
        message = f'The idempotency token "{token}" has already been processed.'
        require((kind, token) not in self._tokens, message, code=None)  # no code is documented
        return kind, token

    def _afford(self, cost):
        require(cost <= self.balance, "This Requester has insufficient funds.", "InsufficientFunds")

    def _price(self, hit):
        kinds = {rule["QualificationTypeId"] for rule in hit["QualificationRequirements"]}
        percent = 20 + 20 * (hit["MaxAssignments"] >= 10) + 5 * bool(kinds & MASTERS)
        return with_fee(Decimal(hit["Reward"]), percent)

    def _decide(self, params, allowed, status, stamp):
        assignment = self._assignment(params)
        require(
            assignment["AssignmentStatus"] in allowed,
            f"This operation can be called with a status of: {', '.join(allowed)}",
            "InvalidAssignmentState",
        )
        assignment |= {"AssignmentStatus": status, stamp: time.time()}
        if "RequesterFeedback" in params:
            assignment["RequesterFeedback"] = params["RequesterFeedback"]
        return assignment, self._hit(assignment)

    def _refresh(self, hit):
        """Recount a HIT, and charge for exactly the assignments that were or may yet be paid."""
        key = hit["HITId"]
        statuses = [row["AssignmentStatus"] for row in self._of(self.assignments, key)]
        pending = len(self._of(self._accepted, key))
        available = hit["MaxAssignments"] - pending - len(statuses)
        on_offer = available if time.time() < hit["Expiration"] else 0
        hit |= {
            "HITStatus": "Assignable" if on_offer else "Unassignable" if pending else "Reviewable",
            "NumberOfAssignmentsPending": pending,
            "NumberOfAssignmentsAvailable": available,
            "NumberOfAssignmentsCompleted": len(statuses) - statuses.count("Submitted"),
        }
        charged = on_offer + pending + len(statuses) - statuses.count("Rejected")
        self.balance -= self._price(hit) * (charged - self._charged.get(key, 0))
        self._charged[key] = charged
        return hit

    def _page(self, name, rows, params):
        """Every page with results has a token, so a listing ends on an empty page."""
        start = int(params.get("NextToken", "0").removeprefix("from-"))
        rows = rows[start : start + min(params.get("MaxResults", 10), self.page_size)]
        more = {"NextToken": f"from-{start + len(rows)}"} if rows else {}
        return {name: rows, "NumResults": len(rows), **more}
