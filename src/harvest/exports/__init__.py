"""The files in out/."""
