"""Keep what libraries say about a file, which may quote its path or its header, from the user and the logs."""

import logging
import os
import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from precedent.records.errors import MachineError, PrecedentError, RefusedError

logging.getLogger("pydicom").disabled = True
logging.getLogger("nibabel.global").disabled = True

_STDOUT, _STDERR = 1, 2
_TERMINAL = threading.Lock()


@contextmanager
def parsing(what: str) -> Iterator[None]:
    """Turn any failure into a refusal: parsers meet a damaged file with every kind of exception."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (PrecedentError, ImportError):
        raise
    except MemoryError:
        raise MachineError(f"the {what} needs more memory than is free; use fewer workers") from None
    except (FileNotFoundError, PermissionError) as error:
        raise unopenable(error) from None
    except Exception:
        raise damaged(what) from None


def damaged(what: str) -> RefusedError:
    return RefusedError(f"the {what} is damaged or cut short; copy or export it again")


def unopenable(error: OSError) -> RefusedError:
    return MachineError(f"it cannot be opened ({error.strerror}); check its permissions and links")


@contextmanager
def muted() -> Iterator[None]:
    """Silence the C libraries inside SimpleITK, which write straight to the terminal."""
    with _TERMINAL, open(os.devnull, "wb") as null, ExitStack() as restore:  # noqa: PTH123
        for stream in (_STDOUT, _STDERR):
            saved = os.dup(stream)
            restore.callback(os.close, saved)
            restore.callback(os.dup2, saved, stream)
            os.dup2(null.fileno(), stream)
        yield
