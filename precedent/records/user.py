"""Someone who may sign in."""

from dataclasses import dataclass, field

ROLES = ("viewer", "editor", "admin")
"""Each may do all that those before it may."""
LOCAL_USER = "(local)"
"""Who is on record for what is done through the command line or Python. No account can have this name."""
USUAL_PORT = 8040


@dataclass(frozen=True)
class User:
    name: str
    role: str
    password_hash: str | None = field(default=None, repr=False)
    """None until they have followed their link and chosen a password."""

    def may(self, role: str) -> bool:
        return ROLES.index(self.role) >= ROLES.index(role)
