from precedent.indexer.ingest import Ingest
from precedent.indexer.pacs.inbox import Inbox
from precedent.indexer.workers import Workers
from tests.support import hospital


def test_a_series_that_comes_in_two_parts_is_flagged_until_it_comes_whole(operator, studies):
    archive, images = operator.archive, hospital.images(next(studies.glob("S*")))
    inbox, ingest = Inbox(archive.path, 0), Ingest(archive.catalog, archive.pseudonyms, None, replace=False)

    def push(some):
        for image in some:
            inbox.put("series", str(image.InstanceNumber), hospital.encoded(image))
        statuses = [each.status for each in inbox.ingest(ingest, workers)]
        (case,) = archive.cases()
        return statuses, any("whole series" in each for each in case.flags), archive.status().refused

    with Workers(1) as workers:
        assert push(images[:-3]) == (["added"], False, 0)
        assert push(images[-3:]) == (["refused"], True, 1)
        assert push(images) == (["updated"], False, 0)
