"""Labelled pictures of parts in a bin or on a table: colour, depth, masks and poses."""

from slip_control.handling.images.running import ImageSummary, make_images

__all__ = ["ImageSummary", "make_images"]
