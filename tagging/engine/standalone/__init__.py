"""Calibrate and decide from files on disk, with no database and no Django."""

from tagging.engine.standalone.calibrating import Calibrated, calibrate
from tagging.engine.standalone.deciding import decide

__all__ = ["Calibrated", "calibrate", "decide"]
