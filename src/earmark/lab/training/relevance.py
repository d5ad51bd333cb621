"""The paper's relevance classifier, from clips that were marked relevant or not."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import save
from sklearn.feature_selection import RFE
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from earmark.audio.decode import Audio
from earmark.core import progress
from earmark.core.arrays import Floats
from earmark.core.errors import InputError
from earmark.core.files import replacing
from earmark.incidents.sound import PARTS, pooled
from earmark.lab.scores import average_precision
from earmark.models.catalogue import ENCODER_FEATURES
from earmark.models.runtime import in_parallel
from earmark.models.store import identity
from earmark.pipeline.discovery import discover
from earmark.recognition.networks import encoder_features

KEPT_FEATURES, FOLDS, LEAST_CLIPS = 71, 5, 10


def clips_in(folder: Path) -> list[Path]:
    found, problems = discover([folder], None)
    if problems:
        raise InputError(problems[0][1])
    clips = [files.audio for files in found if files.audio]
    if len(clips) < LEAST_CLIPS:
        raise InputError(f"{folder} has {len(clips)} recordings. Give at least {LEAST_CLIPS}.")
    return clips


def pooled_features(clips: Sequence[Path]) -> Floats:
    model = encoder_features.load()

    def hear(path: Path) -> Floats:
        with Audio(path) as audio:
            return pooled(model(np.concatenate(list(audio.blocks()))))

    return np.array(list(progress.each("Listening", in_parallel(hear, clips), len(clips))))


def train(features: Floats, is_relevant: NDArray[np.bool_], path: Path) -> float:
    """Gives the average precision in cross-validation, from which the confidence is fitted too."""
    model = make_pipeline(
        StandardScaler(),
        RFE(RidgeClassifier(1000), n_features_to_select=KEPT_FEATURES, step=0.1),
        SVC(kernel="poly", degree=2, coef0=1, gamma="auto"),
    )
    margins = cross_val_predict(model, features, is_relevant, cv=FOLDS, method="decision_function")
    line = LogisticRegression().fit(margins[:, None], is_relevant)
    scaler, selector, machine = (step for _, step in model.fit(features, is_relevant).steps)
    # Margins that mislead on held-out clips count for nothing, rather than in reverse.
    chosen, gain = np.flatnonzero(selector.support_), max(line.coef_[0, 0], 0)
    parts = (
        *(chosen, scaler.mean_[chosen], scaler.scale_[chosen], machine.support_vectors_),
        machine.dual_coef_[0],
        np.array([gain, gain * machine.intercept_[0] + line.intercept_[0]]),
    )
    tensors = dict(zip(PARTS, map(np.ascontiguousarray, parts), strict=True))
    with replacing(path) as draft:
        draft.write_bytes(save(tensors, {"base": identity(ENCODER_FEATURES)}))
    return average_precision(margins, is_relevant)
