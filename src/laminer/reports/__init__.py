"""Views of documents and scores for people."""
