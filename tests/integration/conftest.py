import pytest

from cluster import Cluster, Postgres
from faulty_disk import build_library
from harness import Lab


@pytest.fixture(autouse=True)
def private_home(tmp_path, monkeypatch):
    """No program's default directory may be the developer's own."""
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.delenv("XDG_DATA_HOME", raising=False)
    monkeypatch.delenv("APPDATA", raising=False)


@pytest.fixture
def lab(tmp_path):
    made = Lab(tmp_path)
    yield made
    made.close()


@pytest.fixture
def daemon(lab):
    """A daemon on a new flat world."""
    return lab.daemon()


@pytest.fixture
def web(lab, daemon):
    return lab.web(daemon)


@pytest.fixture(scope="session")
def postgres():
    made = Postgres()
    yield made
    made.close()


@pytest.fixture
def cluster(postgres, lab):
    """An empty database, and a way to start its members."""
    yield Cluster(postgres, lab)
    postgres.start()


@pytest.fixture(scope="session")
def faulty_library(tmp_path_factory):
    return build_library(tmp_path_factory.mktemp("library"))
