"""What the scripts that build the bundled models share."""
