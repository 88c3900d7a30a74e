from hits.models.people import Project, Worker
from hits.models.work import HIT, Answer, Assignment, Batch, Item

__all__ = ["HIT", "Answer", "Assignment", "Batch", "Item", "Project", "Worker"]
