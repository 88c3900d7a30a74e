from hits.admin import assignments, ledger, work, workers

__all__ = ["assignments", "ledger", "work", "workers"]
