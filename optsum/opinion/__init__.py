"""Opinion words, aspects and classifiers: what the `opinion` objective and its baselines draw on."""
