"""How cached keys and values are handed to Whisper's decoder graph."""

from earmark.models.runtime import Floats


def empty_past(heard: list[Floats]) -> list[Floats]:
    return [array[:, :0] for array in heard]


def decoder_inputs(heard: list[Floats], past: list[Floats]) -> dict[str, Floats]:
    return {
        f"{name}{number}": array
        for name, arrays in (("heard", heard), ("past", past))
        for number, array in enumerate(arrays)
    }
