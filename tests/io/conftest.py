import pytest

from optsum.errors import InputError
from optsum.io.instances import ReadOptions, read_instances


@pytest.fixture
def save(tmp_path):
    """Write a file below the test's folder."""

    def save(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def read(save, tmp_path):
    """The instances of a file with this content, and its errors as messages with short paths."""

    def read(name, content=None, **options):
        path = tmp_path / name if content is None else save(name, content)
        found = read_instances([path], ReadOptions(**options))
        return [str(x).replace(f"{tmp_path}/", "") if isinstance(x, InputError) else x for x in found]

    return read
