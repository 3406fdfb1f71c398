"""The exact search for max-min diversity: are there enough items, all further apart than a threshold?"""
