"""The cache of built graphs under `EARMARK_HOME`."""

import hashlib
import os
import re
import shutil
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from platformdirs import user_data_path

from earmark.core import progress
from earmark.core.errors import ModelError
from earmark.core.files import user_path
from earmark.core.sample import DATA
from earmark.models.adapter import Adapter, open_adapter
from earmark.models.catalogue import MODELS, WEIGHTS, Model, Shipped
from earmark.models.checksums import is_intact, seal
from earmark.models.runtime import device, setting


def home() -> Path:
    return user_path(setting("EARMARK_HOME") or user_data_path("earmark", appauthor=False))


def precision(is_speech: bool = False) -> str:
    """Text models are the same on every device, so that an archive's vectors stay comparable."""
    chosen = setting("EARMARK_PRECISION", "int8", "float16", "float32")
    if chosen == "float32" or not is_speech:
        return "float32" if chosen == "float32" else "int8"
    if device() == "cpu":
        return chosen
    from earmark.models.devices import gpu_named

    return "float16" if gpu_named(device()).has_half else "float32"


def _local_folder(model: Model) -> Path | None:
    folder = Path(model.source).expanduser()
    return folder.resolve() if model.source != model.default and folder.is_dir() else None


def identity(model: Model) -> str:
    """A name that changes when the weights do, and is safe as a folder's."""
    name = model.source
    if folder := _local_folder(model):
        if not (folder / WEIGHTS).is_file():
            raise ModelError(f"{folder} has no {WEIGHTS}. Point {model.variable} at a model.")
        status = (folder / WEIGHTS).stat()
        stamp = os.fsencode(f"{folder} {status.st_size} {status.st_mtime_ns}")
        name = f"{folder.name}/{hashlib.sha256(stamp).hexdigest()[:12]}"
    return re.sub(r"[^\w.-]", "--", name)


def adapter(model: Model) -> Adapter | None:
    """The one that the user names, or else Earmark's own if this is the model it was made for."""
    chosen = setting(model.adapter_variable)
    if not chosen:
        own = DATA / f"{model.job}.safetensors"
        return open_adapter(own) if model.source == model.default and own.exists() else None
    if chosen.lower() == "none":
        return None
    found = open_adapter(Path(chosen).expanduser())
    if found.base != identity(model):
        raise ModelError(
            f"{chosen} was trained for {found.base.replace('--', '/')}, not {model.source}. "
            f"Set {model.variable} to that model."
        )
    return found


def originals(model: Model, folder: Path | None = None) -> Path:
    """The model's own files. Unless a folder is given to download them to, they are kept."""
    if local := _local_folder(model):
        return local
    folder = folder or home() / "originals" / identity(model)
    if not (folder / WEIGHTS).exists():
        from earmark.models.download import download

        sharing = (other for other in (model, *MODELS) if other.source == model.source)
        files = [name for other in sharing for name in other.family.files]
        download(model.source, ("config.json", *files, WEIGHTS), folder)
    return folder


def location(model: Model) -> Path:
    """Where the model's graphs are, or will be. The folder exists only once it is complete."""
    family, changes = model.family, adapter(model)
    name = f"{family.name}{family.recipe}-{precision(family.is_speech)}-{identity(model)}"
    return home() / "models" / (f"{name}-{changes.digest}" if changes else name)


def shipped(model: Shipped) -> Path:
    return user_path(setting(model.variable) or DATA / model.file)


def made_by(model: Model | Shipped) -> str:
    """A name for the exact weights and graphs, to store beside what they produce."""
    if isinstance(model, Model):
        return location(model).name
    return f"{model.file}-{hashlib.sha256(shipped(model).read_bytes()).hexdigest()[:12]}"


def prepare(model: Model) -> Path:
    """The folder of the model's graphs, downloaded and built if this is its first use.

    Graphs that are damaged are built again.
    """
    folder = location(model)
    if is_intact(folder):
        return folder
    from filelock import FileLock

    from earmark.models.devices import check_device

    check_device(device())
    workshop = home() / "building" / identity(model)
    try:
        workshop.mkdir(parents=True, exist_ok=True)
        folder.parent.mkdir(exist_ok=True)
        with progress.task(f"Preparing {model.source}, once"), FileLock(f"{workshop}.lock"):
            if not is_intact(folder):
                if folder.is_dir():
                    progress.log.warning("%s fails its check, and is built again.", folder)
                _build(model, workshop)
                # Jobs that share these weights would each have to download them again.
                for other in MODELS:
                    with suppress(ModelError):
                        if other.source == model.source and not is_intact(location(other)):
                            _build(other, workshop)
            shutil.rmtree(workshop, ignore_errors=True)
    except OSError as error:
        raise ModelError(
            f"Cannot prepare {model.source} in {home()}: {error}. "
            "Set EARMARK_HOME to a folder that you can write to, with 5 GB free."
        ) from error
    return folder


def _build(model: Model, workshop: Path) -> None:
    from safetensors import SafetensorError

    from earmark.models.graphs.weights import Checkpoint

    family, chosen = model.family, precision(model.family.is_speech)
    int8 = chosen == "int8"
    options = {"half": chosen == "float16"} if family.is_speech else {}
    source = originals(model, workshop / "download")
    graphs = workshop / "graphs"
    shutil.rmtree(graphs, ignore_errors=True)
    graphs.mkdir(parents=True)
    try:
        # Calibration reads the weights twice.
        size = (source / WEIGHTS).stat().st_size * (2 if int8 else 1)
        with progress.task(f"Building {model.source}", size) as advance:
            weights = Checkpoint(source, advance, adapter(model))
            if (kind := weights.config["model_type"]) not in family.model_types:
                raise ValueError(f"its type is {kind}")
            builder = import_module(family.module or f"earmark.models.graphs.{family.name}")
            builder.build(weights, graphs, int8, **options)
    except (FileNotFoundError, KeyError, TypeError, ValueError, SafetensorError) as error:
        shutil.rmtree(workshop)
        raise ModelError(
            f"Cannot use {model.source} as the {model.job} model: {error}. "
            f"Set {model.variable} to a model like {model.default}."
        ) from error
    for path in graphs.iterdir():
        with path.open("r+b") as file:
            os.fsync(file.fileno())
    seal(graphs)
    shutil.rmtree(location(model), ignore_errors=True)
    graphs.rename(location(model))
