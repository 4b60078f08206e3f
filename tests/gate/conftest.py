from tests.lab import first_lab, lab

__all__ = ["first_lab", "lab"]
