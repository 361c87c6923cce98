"""Expected failures. Each message names the cause and what to do, and never a patient."""


class PrecedentError(Exception):
    """Something that the user can put right, shown as one line."""


class UsageError(PrecedentError):
    """The request itself is wrong: an unknown case, a filter that does not parse."""


class RefusedError(PrecedentError):
    """An input that should give a result, but cannot be trusted to give the right one."""


class MachineError(RefusedError):
    """It may be this machine's fault and not the input's, as when a worker is killed, so it is worth another try."""


class SkippedError(PrecedentError):
    """An input that is sound but none of our business, such as a localizer or an MR series."""


class ArchiveError(PrecedentError):
    """The archive cannot be opened or written."""


class NoArchiveError(ArchiveError):
    """Nothing has been ingested in that folder, whose name may be mistyped."""


class NotFoundError(UsageError):
    """What was named is not there, or is no longer."""


class BusyError(PrecedentError):
    """Too many tries, or too much at once. The same request may work later."""


class PacsError(PrecedentError):
    """The PACS did not answer, or answered with less than it should."""


class DamagedError(ArchiveError):
    """The catalog's file is not a sound database, or something in it cannot be read."""
