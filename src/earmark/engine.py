"""An engine owns settings, loaded models and threads. The package's functions use a default one."""

import os
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any, ParamSpec, Self, TypeVar

from earmark.core.errors import InputError
from earmark.models import runtime
from earmark.models.catalogue import MODELS

if TYPE_CHECKING:
    from earmark.archive.archive import Archive

Result = TypeVar("Result")
Arguments = ParamSpec("Arguments")
_FUNCTIONS = {
    "transcribe": "pipeline.stages",
    "listen": "listening.session",
    "answer": "questions.reading",
    "clean": "cleaning.cleaned",
    "find_incidents": "incidents.frames",
}


class Engine:
    """A setting that is left out is taken from the environment, as that is now.

    `models` maps jobs to hub ids or folders. A model that goes unused for `idle_seconds` is freed.
    An engine has the methods `transcribe`, `listen`, `answer`, `clean` and `find_incidents`, which
    are the package's functions of those names.
    """

    def __init__(
        self,
        *,
        device: str | None = None,
        threads: int | None = None,
        precision: str | None = None,
        home: str | os.PathLike[str] | None = None,
        models: Mapping[str, str | os.PathLike[str]] | None = None,
        idle_seconds: float | None = None,
    ) -> None:
        given: dict[str, object] = {"device": device, "threads": threads, "home": home}
        given |= {"precision": precision, "idle_seconds": idle_seconds}
        settings = {f"EARMARK_{k.upper()}": str(v) for k, v in given.items() if v is not None}
        variables = {model.job: model.variable for model in MODELS}
        for job, source in (models or {}).items():
            if job not in variables:
                raise InputError(f"No model has the job {job!r}. Choose {', '.join(variables)}.")
            settings[variables[job]] = str(source)
        self._runtime = runtime.Runtime({**os.environ, **settings})
        if device is not None and self.run(runtime.device) != "cpu":
            from earmark.models.devices import check_device

            check_device(device)
        if seconds := self.run(runtime.idle_seconds):
            self._runtime.loaded.watch(seconds)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.unload()

    def __getattr__(self, name: str) -> Callable[..., Any]:
        # Each is imported on first use, so that a command loads only what it needs.
        if name not in _FUNCTIONS:
            raise AttributeError(f"an Engine has no attribute {name!r}")
        return partial(self.run, getattr(import_module(f"earmark.{_FUNCTIONS[name]}"), name))

    def active(self) -> AbstractContextManager[None]:
        """Inside this block, all of Earmark uses this engine on the calling thread."""
        return self._runtime.active()

    def run(
        self,
        work: Callable[Arguments, Result],
        /,
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        with self.active():
            return work(*args, **kwargs)

    def archive(self, folder: str | os.PathLike[str], *, create: bool = True) -> "Archive":
        from earmark.archive.archive import Archive

        return self.run(Archive, folder, create=create)

    def unload(self) -> None:
        """Free the models and threads. Work under way finishes, and later work loads them again."""
        self._runtime.loaded.clear()
