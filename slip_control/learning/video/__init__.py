"""Slip onsets from video: tracking, the speed threshold, and the two clocks."""
