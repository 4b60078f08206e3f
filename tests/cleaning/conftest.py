from tests.cleaning.support import cleaned

__all__ = ["cleaned"]
