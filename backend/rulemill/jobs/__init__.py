"""Background work on RQ: scheduling, and the retraining workflow."""
