"""Labels that come from outside the rows: typed by hand, or from the names of files."""
