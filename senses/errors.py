"""The exceptions that duoyi raises on purpose. Each message names the cause and the fix."""


class DuoyiError(Exception):
    """Base of every error that is the input's or the environment's fault, not a bug."""


class InputError(DuoyiError):
    """A file, record, query or option cannot be used."""


class ModelError(DuoyiError):
    """A model is missing, damaged, or not the one that an index was built with."""


class StoreError(DuoyiError):
    """An index cannot be opened, read or written."""
