"""A list of expected names, in the forms that the recognisers use."""

from collections.abc import Sequence

from earmark.formats.name_lists import Name
from earmark.models.runtime import once
from earmark.recognition.decoding.biasing import Tokens
from earmark.recognition.decoding.name_bias import NameBias
from earmark.recognition.names.near_misses import NearMisses


class NameList:
    def __init__(self, names: Sequence[Name]) -> None:
        self._names = names
        self.near_misses = once(lambda: NearMisses(names))

    def __len__(self) -> int:
        return len(self._names)

    def scorer(self, tokens: Tokens) -> NameBias:
        return NameBias(self._names, tokens)
