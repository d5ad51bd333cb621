"""What a runtime has loaded, and giving its memory back."""

import ctypes
import gc
import sys
import threading
import time
import weakref
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

# A model that is smaller on disk makes no difference to the most memory that is held.
LARGE_BYTES = 300_000_000
LOOKS_PER_IDLE_TIME = 5


@dataclass
class _Entry:
    value: Any
    folder: Path | None
    used: float = field(default_factory=time.monotonic)


class Loaded:
    """The results of loaders, by their arguments. One whose first is a folder loads a model.

    A model that is let go is freed only if nothing else refers to it, so no work is disturbed
    and no model is ever in memory twice. Before a large model is loaded, others are let go
    until all the large ones fit into `most_bytes`.
    """

    def __init__(self) -> None:
        self.most_bytes: float | None = None
        self._entries: dict[Hashable, _Entry] = {}
        self._loading: defaultdict[Hashable, threading.RLock] = defaultdict(threading.RLock)
        self._lock, self._holders = threading.RLock(), set[object]()

    def get(self, load: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        key = load, args, *kwargs.items()
        entry = self._entries.get(key) or self._added(key, partial(load, *args, **kwargs), args)
        entry.used = time.monotonic()
        return entry.value

    def clear(self) -> None:
        with self._lock:
            self._entries.clear()
            self._loading.clear()
        gc.collect()
        _trim_heap()

    @contextmanager
    def holding(self) -> Iterator[None]:
        """Inside this block, no model is let go for being idle."""
        self._holders.add(holder := object())
        try:
            yield
        finally:
            self._holders.remove(holder)

    def release_idle(self, seconds: float, kept: Collection[Path] = ()) -> None:
        """Let go of the models that were not asked for in that time, but for those `kept`."""
        since = time.monotonic() - seconds
        idle = {folder for folder, used in self._last_uses().items() if used <= since} - {*kept}
        if idle and not self._holders:
            self._release(idle)
        _trim_heap()

    def watch(self, seconds: float, kept: Collection[Path] = ()) -> threading.Event:
        """Keep releasing idle models, until the event is set or the runtime is gone."""
        release, stop = weakref.WeakMethod(self.release_idle), threading.Event()

        def look() -> None:
            while not stop.wait(seconds / LOOKS_PER_IDLE_TIME) and (own := release()):
                own(seconds, kept)
                del own

        threading.Thread(target=look, name="earmark-memory", daemon=True).start()
        return stop

    def _added(self, key: Hashable, load: Callable[[], Any], args: Sequence[Hashable]) -> _Entry:
        with self._lock:
            loading = self._loading[key]
        # Threads that arrive together share one call.
        with loading:
            # While others are let go, one that is in use is missing for a moment.
            with self._lock:
                entry = self._entries.get(key)
            if entry is None:
                folder = (
                    args[0] if args and isinstance(args[0], Path) and args[0].is_dir() else None
                )
                self._make_room(folder)
                entry = self._entries[key] = _Entry(load(), folder)
            return entry

    def _last_uses(self) -> dict[Path, float]:
        uses = sorted((e.used, e.folder) for e in self._entries.copy().values() if e.folder)
        return {folder: used for used, folder in uses}

    def _make_room(self, folder: Path | None) -> None:
        if self.most_bytes is None or folder is None or not (needed := _large_size(folder)):
            return
        uses = self._last_uses()
        for other in sorted(uses.keys() - {folder}, key=uses.__getitem__):
            held = sum(map(_large_size, self._last_uses().keys() - {folder}))
            if held + needed > self.most_bytes and _large_size(other):
                self._release({other})
                _trim_heap()

    def _release(self, folders: Collection[Path]) -> None:
        with self._lock:
            going = {k: e.folder for k, e in self._entries.copy().items() if e.folder in folders}
            in_use = weakref.WeakValueDictionary[Hashable, Any]()
            for key in going:
                # A tuple has no weak references, and is kept.
                with suppress(TypeError):
                    in_use[key] = self._entries[key].value
                    del self._entries[key]
            gc.collect()
            self._entries |= {key: _Entry(value, going[key]) for key, value in in_use.items()}


def _large_size(folder: Path) -> int:
    with suppress(OSError):
        if (size := sum(file.stat().st_size for file in folder.iterdir())) >= LARGE_BYTES:
            return size
    return 0


def _trim_heap() -> None:
    """The GNU C library keeps what was freed for itself, unless it is asked."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
