"""Set functions as mathematics: value, incremental gain, properties and linear model."""
