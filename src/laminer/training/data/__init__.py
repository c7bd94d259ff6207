"""Documents as examples, batches and tensors."""
