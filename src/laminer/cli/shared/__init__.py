"""What several commands share: their flags, inputs and outputs."""
