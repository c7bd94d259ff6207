"""Learning from unlabelled text: by the matches of rules, and by a teacher trained on the spot."""
