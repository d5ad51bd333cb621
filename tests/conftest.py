import pytest

import earmark
from earmark.cli.main import main
from earmark.sample import sample_audio


@pytest.fixture(autouse=True)
def _away_from_the_users_archive(monkeypatch, tmp_path):
    monkeypatch.setenv("EARMARK_ARCHIVE", str(tmp_path / "archive"))


@pytest.fixture(scope="session")
def samples():
    return sample_audio()


@pytest.fixture(scope="session")
def transcript():
    return earmark.transcribe(earmark.SAMPLE)


@pytest.fixture
def archive(tmp_path):
    with earmark.Archive(tmp_path / "archive") as archive:
        yield archive


@pytest.fixture
def cli(capsys):
    """Run a command in this process: (status, standard output, standard error)."""

    def run(*arguments):
        capsys.readouterr()
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as exit:
            status = exit.code
        return (status, *capsys.readouterr())

    return run
