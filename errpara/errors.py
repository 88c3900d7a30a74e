class UserError(Exception):
    """A mistake the user can mend. The message is one line: the cause, then the remedy."""
