"""A PACS on loopback that misbehaves as it is told to, over DIMSE and DICOMweb."""

import fnmatch
import json
import threading
import time
from collections import Counter
from contextlib import ExitStack

from pydicom import Dataset, uid
from pynetdicom import AE, evt, sop_class
from werkzeug import Request, Response
from werkzeug.serving import make_server

from precedent.indexer.pacs.network import HURRY
from tests.support.hospital import encoded

_UIDS = {"STUDY": "StudyInstanceUID", "SERIES": "SeriesInstanceUID", "IMAGE": "SOPInstanceUID"}


class Unruly(ExitStack):
    cap = None
    """On the studies in an answer. It never says that there were more."""
    ignores_offset = False
    token = None
    move_port = None

    def __init__(self):
        super().__init__()
        self.images, self.sent, self.asked = [], Counter(), []
        self.faults = {}
        """By study UID: what goes wrong with each of its next retrievals."""

    def hold(self, *studies):
        self.images += [image for study in studies for image in study]
        return studies[0][0].StudyInstanceUID

    def dimse(self, tls=None):
        ae = AE("UNRULY")
        ae.add_supported_context(sop_class.Verification)
        for each in ("Find", "Get", "Move"):
            ae.add_supported_context(getattr(sop_class, f"StudyRootQueryRetrieveInformationModel{each}"))
        for each in (uid.CTImageStorage, uid.XRayAngiographicImageStorage):
            ae.add_supported_context(each, uid.ExplicitVRLittleEndian, scu_role=False, scp_role=True)
            ae.add_requested_context(each, uid.ExplicitVRLittleEndian)
        handlers = [
            *HURRY,
            (evt.EVT_C_FIND, self._find),
            (evt.EVT_C_GET, self._get),
            (evt.EVT_C_MOVE, self._move),
        ]
        server = ae.start_server(("127.0.0.1", 0), block=False, evt_handlers=handlers, ssl_context=tls)
        self.callback(ae.shutdown)
        return f"UNRULY@127.0.0.1:{server.server_address[1]}"

    def web(self, tls=None):
        server = make_server("127.0.0.1", 0, Request.application(self._answer), ssl_context=tls)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        self.callback(server.shutdown)
        return f"http{'s' * bool(tls)}://127.0.0.1:{server.port}"

    def _find(self, event):
        keys = {each.keyword: str(each.value or "") for each in event.identifier}
        level = keys.pop("QueryRetrieveLevel")
        for match in self._matches(level, keys)[: self.cap if level == "STUDY" else None]:
            yield 0xFF00, match

    def _move(self, event):
        yield "127.0.0.1", self.move_port, {"evt_handlers": HURRY}
        yield from self._get(event)

    def _get(self, event):
        images, fault = self._retrieval(event.identifier.StudyInstanceUID, event.identifier.SeriesInstanceUID)
        yield len(images) + (fault == "0xB000")
        for image in images:
            if fault == "abort":
                event.assoc.abort()
                return
            if fault == "silence":
                time.sleep(1.5)
                return
            yield 0xFF00, image
        if fault == "0xB000":
            yield 0xB000, None

    def _answer(self, request):
        if self.token and request.headers.get("Authorization") != f"Bearer {self.token}":
            return Response(status=401)
        assert request.method == "GET"
        path, keys = request.path.split("/")[1:], request.args.to_dict()
        if len(path) == 4:
            parts = [encoded(each) for each in self._retrieval(*path[1::2])[0]]
            body = b"".join(b"--end\r\nContent-Type: application/dicom\r\n\r\n" + each + b"\r\n" for each in parts)
            return Response(body + b"--end--", content_type='multipart/related; type="application/dicom"; boundary=end')
        offset, limit = int(keys.pop("offset", 0)) * (not self.ignores_offset), int(keys.pop("limit"))
        keys.pop("includefield", None)
        keys = dict.fromkeys(request.args.getlist("includefield"), "") | keys
        keys |= dict(zip(_UIDS.values(), path[1::2], strict=False))
        page = self._matches(list(_UIDS)[len(path) // 2], keys)[offset : offset + (self.cap or limit)]
        return Response(json.dumps([each.to_json_dict() for each in page]), content_type="application/dicom+json")

    def _retrieval(self, study_uid, series_uid):
        images = [each for each in self.images if each.SeriesInstanceUID == series_uid]
        fault = (self.faults.get(study_uid) or [None]).pop(0)
        self.sent[study_uid] += 1
        return images[: -1 if fault in ("short", "0xB000") else None], fault

    def _matches(self, level, keys):
        self.asked.append(keys)
        found = {}
        for image in self.images:
            if all(
                _fits(name, str(image.get(name.replace("ModalitiesInStudy", "Modality"), "")), wanted)
                for name, wanted in keys.items()
                if wanted
            ):
                found[image.get(_UIDS[level])] = match = Dataset()
                match.update({name: image[name].value for name in keys if name in image})
        return list(found.values())


def _fits(name, value, wanted):
    """As most servers do, it matches dates and times apart."""
    if name in ("StudyDate", "StudyTime"):
        first, _, last = wanted.partition("-")
        return first <= value <= (last or first)
    return fnmatch.fnmatchcase(value, wanted)
