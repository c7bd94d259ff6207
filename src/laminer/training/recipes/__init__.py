"""What builds on training: distillation, the audit of labels, and pretraining."""
