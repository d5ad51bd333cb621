"""Fetching a model's files from Hugging Face."""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from huggingface_hub import HfApi, constants, get_hf_file_metadata, hf_hub_url
from huggingface_hub.errors import RepositoryNotFoundError
from huggingface_hub.file_download import http_get
from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

from earmark.core import progress
from earmark.core.errors import ModelError
from earmark.core.files import sha256_of
from earmark.models.catalogue import PINNED, WEIGHTS

constants.HF_HUB_DISABLE_TELEMETRY = True

SHA256_DIGITS = 64


def download(repository: str, names: Iterable[str], folder: Path) -> None:
    """Put those of `names` that the repository has into `folder`."""
    commit, weights = PINNED.get(repository, (None, None))
    try:
        listing, token = _listing(repository, commit)
        offered = {file.rfilename for file in listing.siblings or ()}
        for name in names:
            if name in offered and not (folder / name).exists():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                url = hf_hub_url(repository, name, revision=commit or listing.sha)
                expected = weights if name == WEIGHTS else None
                _fetch(url, token, folder / name, f"{repository} {name}", expected)
    except ModelError:
        raise
    except Exception as error:  # The hub's client raises HTTP, socket and validation errors alike.
        cause = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
        raise ModelError(
            f"Cannot download {repository}: {cause}. Check the name and the connection, then try "
            "again, or copy the models from another machine (see `earmark models --help`)."
        ) from error


def _listing(repository: str, commit: str | None) -> tuple[Any, bool | None]:
    """A saved token would tell the hub who uses Earmark, so only a model that needs it gets it."""
    with suppress(*(() if commit else (RepositoryNotFoundError,))):
        listing = HfApi().model_info(repository, revision=commit, token=False)
        if commit or not listing.gated:
            return listing, False
    return HfApi().model_info(repository), None


def _fetch(url: str, token: bool | None, path: Path, label: str, expected: str | None) -> None:
    # `http_get` resumes after a dropped connection. Keeping its file lets the next run do so too.
    remote = get_hf_file_metadata(url, token=token)
    version = hashlib.sha256(str(remote.etag).encode()).hexdigest()[:12]
    partial = path.with_name(f"{path.name}.{version}.part")
    with partial.open("ab") as file, progress.task(f"Downloading {label}", remote.size) as advance:
        advance(file.tell())
        bar: Any = SimpleNamespace(update=advance)
        headers = build_hf_headers(token=token) | {"Accept-Encoding": "identity"}
        sizes: dict[str, Any] = {"resume_size": file.tell(), "expected_size": remote.size}
        http_get(url, file, headers=headers, _tqdm_bar=bar, **sizes)
    # The hub tags large files with their SHA-256, and small ones with a git hash.
    expected = expected or remote.etag or ""
    if len(expected) == SHA256_DIGITS and sha256_of(partial) != expected:
        partial.unlink()
        raise ModelError(f"{label} was damaged or changed on the way. Try again.")
    partial.replace(path)
