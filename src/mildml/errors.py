"""Errors that a user can act on. Each message is one line: the thing, the cause, the way out."""


class MildMLError(Exception):
    """The job cannot go on as asked."""


class UnreadableFile(MildMLError):
    """One file is damaged or past a limit. The message is the reason; the caller adds the path."""
