"""Heat maps: cells whose colours a colour bar turns into values."""
