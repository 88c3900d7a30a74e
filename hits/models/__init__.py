from hits.models.answers import Answer, Assignment
from hits.models.ledger import Payment
from hits.models.listings import Allotment, Listing, StandingOrder
from hits.models.members import Membership
from hits.models.people import Authorship, Project, Terms, Worker
from hits.models.work import HIT, Batch, Item

__all__ = [
    "HIT",
    "Allotment",
    "Answer",
    "Assignment",
    "Authorship",
    "Batch",
    "Item",
    "Listing",
    "Membership",
    "Payment",
    "Project",
    "StandingOrder",
    "Terms",
    "Worker",
]
