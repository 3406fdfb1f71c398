"""Upper bounds on the sets below a node of the search tree, and the items that they fix."""
