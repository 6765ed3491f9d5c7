"""Starting Spark and Ray, and reading many files on them. Needs the cluster extra."""
