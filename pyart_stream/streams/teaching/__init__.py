"""Labels that come from outside the rows, and the lessons that are kept so they can be mended."""
