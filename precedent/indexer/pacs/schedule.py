"""The nightly pull, in the words of systemd and of cron."""

import shlex
from collections.abc import Sequence
from datetime import time


def cron(command: Sequence[str], at: time, environment: str | None) -> str:
    """Cron mails whatever is printed, so only what needs attention is."""
    settings = f"set -a; . {shlex.quote(environment)}; " if environment else ""
    return f"{at.minute} {at.hour} * * * " + f"{settings}{shlex.join([*command, '--quiet'])}".replace("%", r"\%")


def systemd(command: Sequence[str], at: time, environment: str | None, user: str) -> str:
    """Two files, one after the other."""
    escaped = (each.replace("\\", r"\\").replace('"', r"\"").replace("%", "%%").replace("$", "$$") for each in command)
    service = [
        "# /etc/systemd/system/precedent-pull.service",
        "[Unit]",
        "Description=Precedent's nightly pull from the PACS",
        "Wants=network-online.target",
        "After=network-online.target",
        "",
        "[Service]",
        "Type=oneshot",
        f"User={user}",
        *([f"EnvironmentFile={environment.replace('%', '%%')}"] if environment else []),
        "ExecStart=" + " ".join(f'"{each}"' for each in escaped),
        "Nice=10",
        "PrivateTmp=yes",
    ]
    timer = [
        "# /etc/systemd/system/precedent-pull.timer",
        "[Timer]",
        f"OnCalendar=*-*-* {at:%H:%M}",
        "",
        "[Install]",
        "WantedBy=timers.target",
    ]
    return "\n".join([*service, "", *timer])
