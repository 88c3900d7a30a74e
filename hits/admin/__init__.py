from hits.admin import assignments, ledger, work, workers
from hits.admin.base import ReadOnly

__all__ = ["ReadOnly", "assignments", "ledger", "work", "workers"]
