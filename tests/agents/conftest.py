import pytest

from tests.agents.calling import tools_of, write_visits


@pytest.fixture
def tool(study):
    """The tools, on a study that has the table `visits`."""
    study.add_data(write_visits(study.folder.parent))
    yield tools_of(study)
    study.cancel()
