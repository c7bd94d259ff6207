"""Files and folders: bytes to lines, and safe writing."""
