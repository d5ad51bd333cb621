"""Fetching a model's files from Hugging Face: the only use that Earmark makes of the network."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from huggingface_hub import HfApi, constants, get_hf_file_metadata, get_session, hf_hub_url
from huggingface_hub.constants import HF_HUB_DOWNLOAD_TIMEOUT
from huggingface_hub.utils import build_hf_headers, hf_raise_for_status  # type: ignore[attr-defined]

from earmark.core import progress
from earmark.core.errors import ModelError

constants.HF_HUB_DISABLE_TELEMETRY = True

SHA256_DIGITS = 64


def download(repository: str, names: Iterable[str], folder: Path) -> None:
    """Put those of `names` that the repository has into `folder`."""
    try:
        offered = {file.rfilename for file in HfApi().model_info(repository).siblings or ()}
        for name in names:
            if name in offered and not (folder / name).exists():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                _fetch(hf_hub_url(repository, name), folder / name, f"{repository} {name}")
    except ModelError:
        raise
    except Exception as error:  # The hub's client raises HTTP, socket and validation errors alike.
        cause = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
        raise ModelError(
            f"Cannot download {repository}: {cause}. Check the name and the connection, then try "
            "again, or copy the models from another machine (see `earmark models --help`)."
        ) from error


def _fetch(url: str, path: Path, label: str) -> None:
    # The hub's own downloader starts again after an interruption; gigabytes deserve better.
    remote = get_hf_file_metadata(url)
    version = hashlib.sha256(str(remote.etag).encode()).hexdigest()[:12]
    partial = path.with_name(f"{path.name}.{version}.part")
    with partial.open("ab") as file, progress.task(f"Downloading {label}", remote.size) as advance:
        if file.tell() != remote.size:
            headers = build_hf_headers() | {"Accept-Encoding": "identity"}
            if file.tell():
                headers["Range"] = f"bytes={file.tell()}-"
            with get_session().stream(
                "GET", url, headers=headers, follow_redirects=True, timeout=HF_HUB_DOWNLOAD_TIMEOUT
            ) as response:
                hf_raise_for_status(response)
                if response.status_code != 206:
                    file.truncate(file.seek(0))
                advance(file.tell())
                for block in response.iter_bytes():
                    advance(file.write(block))
    if not _is_whole(partial, remote.size, remote.etag):
        partial.unlink()
        raise ModelError(f"{label} was damaged on the way. Try again.")
    partial.replace(path)


def _is_whole(path: Path, size: int | None, etag: str | None) -> bool:
    # The hub tags large files with their SHA-256, and small ones with a git hash.
    if etag and len(etag) == SHA256_DIGITS:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() == etag
    return size in (None, path.stat().st_size)
