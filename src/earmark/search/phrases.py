"""Exact phrases in a query."""

import re

PHRASE = re.compile(r'["“”„«»「]([^"“”„«»「」]+)["“”«»」]')
