"""From tag scores to spans: Viterbi for the best path, forward-backward for probabilities."""
