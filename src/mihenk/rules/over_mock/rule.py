"""A test that sets up more mocks than a reader can keep in mind."""

from collections.abc import Iterator

from mihenk.rules.rule import Hit
from mihenk.rules.whole_file import WholeFile

ID = "over-mock"


def check(file: WholeFile) -> Iterator[Hit]:
    most = file.settings["rules.over-mock.max_mocks"]
    for mocks in file.facts.mocks(more_than=most):
        hit = file.hit(ID, mocks.place, "count", count=str(mocks.distinct), most=str(most))
        yield hit._replace(identity=mocks.distinct)
