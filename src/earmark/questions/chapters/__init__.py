"""A recording's chapters: where they begin, their key terms and their quotations."""
