"""The one kind of error that Certo shows to a person as it is."""


class CertoError(Exception):
    """Something a person can put right. The message is one sentence that names the cause."""
