"""What the operator says about the server."""

from dataclasses import dataclass
from datetime import timedelta
from urllib.parse import quote, urlsplit

from precedent.records.errors import UsageError
from precedent.records.pacs import is_loopback
from precedent.records.user import USUAL_PORT

_STUDY = "{study_uid}"


@dataclass(frozen=True, kw_only=True)
class Settings:
    host: str = "127.0.0.1"
    port: int = USUAL_PORT
    behind_proxy: str | None = None
    """The https address at which a proxy offers the app to its users."""
    pacs_link: str | None = None
    idle_minutes: float = 30
    upload_mb: int = 2000

    def __post_init__(self) -> None:
        if self.behind_proxy is not None:
            parts = urlsplit(self.behind_proxy)
            if parts.scheme != "https" or not parts.hostname or parts.path.strip("/") or parts.query:
                raise UsageError(
                    "--behind-proxy takes the address that users open, as in https://precedent.example.org"
                )
        elif not is_loopback(self.host):
            raise UsageError(
                f"on {self.host}, passwords and patients would cross the network unencrypted; "
                "put a TLS proxy in front, and name its address with --behind-proxy"
            )
        if self.pacs_link and (
            _STUDY not in self.pacs_link or urlsplit(self.pacs_link).scheme in ("", "javascript", "data")
        ):
            raise UsageError(f"--pacs-link must be an address with {_STUDY} in it")

    @property
    def idle(self) -> timedelta:
        return timedelta(minutes=self.idle_minutes)

    @property
    def hosts(self) -> list[str]:
        """The names that the app answers to. Any other may be a stranger's, pointed at this machine."""
        return [str(urlsplit(self.behind_proxy).hostname)] if self.behind_proxy else ["localhost", self.bracketed]

    @property
    def bracketed(self) -> str:
        return f"[{self.host}]" if ":" in self.host else self.host.replace("localhost", "127.0.0.1")

    def in_pacs(self, study_uid: str | None) -> str | None:
        return self.pacs_link.replace(_STUDY, quote(study_uid, safe="")) if self.pacs_link and study_uid else None
