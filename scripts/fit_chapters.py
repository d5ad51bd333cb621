"""Fit the weights that place chapters: python scripts/fit_chapters.py meetings-train.jsonl"""

import json
import sys
from dataclasses import asdict
from pathlib import Path

from earmark.lab.data.conversations import read_conversations
from earmark.lab.training.chapters import train
from earmark.questions.chapters.weights import PATH

if __name__ == "__main__":
    weights = train(read_conversations(Path(sys.argv[1])))
    PATH.write_text(json.dumps(asdict(weights), separators=(",", ":")) + "\n")
    print(f"Saved {PATH}. The weights of a chapter's traits are {weights.chapters}.")
