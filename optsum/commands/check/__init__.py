"""`check`: is a set function normalized, monotone and submodular?"""
