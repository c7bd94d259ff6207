"""From annotated documents to a model folder. `api` is the way in, and `run` joins the parts."""
