from .ccg import correlograms

__all__ = ["correlograms"]
