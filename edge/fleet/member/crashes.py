"""TRANSITION."""

from edge.fleet.member.release_watch import record_crashes

record = record_crashes
