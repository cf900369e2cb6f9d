"""The upload page, and the download of an export."""
