"""A project's settings: its questions and tags, calibration runs, disputed human tags and members."""
