"""What runs beside the requests: periodic tasks, snapshots and jobs."""
