"""People's files in and out. An import reads all of a file, then stores all of it or nothing."""
