"""The exact method for summaries whose sentences may drop phrases."""
