"""QIDO-RS and WADO-RS."""

import io
import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import requests
from dicomweb_client import DICOMwebClient
from pydicom import Dataset

from precedent.indexer.pacs.client import Delivery, Level, Matches
from precedent.records.errors import PacsError, PrecedentError, UsageError
from precedent.records.pacs import Peer

for _talker in ("dicomweb_client", "retrying", "urllib3"):  # They log tokens, and addresses with record numbers.
    logging.getLogger(_talker).propagate = False
    logging.getLogger(_talker).addHandler(logging.NullHandler())

_PAGE = 1000
_UIDS = {"STUDY": "StudyInstanceUID", "SERIES": "SeriesInstanceUID", "IMAGE": "SOPInstanceUID"}


class DicomWeb:
    def __init__(self, peer: Peer) -> None:
        self._peer, self._session = peer, requests.Session()
        # Neither a proxy from the environment nor a redirect may lead anywhere that the operator did not name.
        self._session.trust_env, self._session.max_redirects = False, 0
        if tls := peer.tls:
            self._session.verify = tls.authority or True
            self._session.cert = (tls.certificate, tls.key) if tls.certificate and tls.key else tls.certificate
        self._web = DICOMwebClient(peer.address.rstrip("/"), self._session, permissive_uid=True, timeout=peer.timeout_s)
        self._web.set_http_retry_params(retry=False)

    def echo(self) -> None:
        with self._asking():
            self._web.search_for_studies(limit=1, search_filters={"StudyDate": "19000101"})

    def find(self, level: Level, matching: Mapping[str, str], wanted: Sequence[str]) -> Matches:
        """To the first empty page: a short one may only be the server's own limit."""
        found: dict[str, Dataset] = {}
        offset = 0
        with self._asking():
            while page := [Dataset.from_json(each) for each in self._page(level, dict(matching), wanted, offset)]:
                known, offset = len(found), offset + len(page)
                found |= {each.get(_UIDS[level], ""): each for each in page}
                if len(found) == known:
                    raise PacsError("it gave the same page twice, so it ignores `offset`; use its DIMSE port instead")
        return Matches(list(found.values()))

    def fetch(self, delivery: Delivery) -> None:
        with self._asking():
            for image in self._web.iter_series(delivery.study_uid, delivery.series_uid, (("application/dicom", "*"),)):
                content = io.BytesIO()
                image.save_as(content)
                delivery.accept(image, content.getvalue())

    def close(self) -> None:
        self._session.close()

    def _page(self, level: Level, matching: dict[str, Any], wanted: Sequence[str], offset: int) -> list[dict[str, Any]]:
        within = [matching.pop(_UIDS[each]) for each in list(_UIDS)[: list(_UIDS).index(level)]]
        search: Any = [self._web.search_for_studies, self._web.search_for_series, self._web.search_for_instances][
            len(within)
        ]
        page: list[dict[str, Any]] = search(
            *within, limit=_PAGE, offset=offset, fields=list(wanted), search_filters=matching
        )
        return page

    @contextmanager
    def _asking(self) -> Iterator[None]:
        """The token is read each time, since whatever renews it may have done so. No error's own text is passed on."""
        if self._peer.token_file:
            try:
                self._session.headers["Authorization"] = f"Bearer {Path(self._peer.token_file).read_text().strip()}"
            except OSError as error:
                raise UsageError(f"cannot read the token in {self._peer.token_file}: {error.strerror}") from None
        try:
            yield
        except requests.HTTPError as error:
            status = error.response.status_code if error.response is not None else 0
            raise PacsError(f"it answered HTTP {status}" + "; check the token" * (status in (401, 403))) from None
        except requests.exceptions.SSLError:
            raise PacsError("its certificate is not trusted, or it did not trust ours; check --tls-ca") from None
        except requests.TooManyRedirects:
            raise PacsError("it sends us to another address; add it again with that one") from None
        except OSError:
            raise PacsError(f"cannot reach {self._peer.address}, or it stopped answering") from None
        except PrecedentError:
            raise
        except Exception:
            raise PacsError("its answer is not DICOMweb, or was cut short") from None
