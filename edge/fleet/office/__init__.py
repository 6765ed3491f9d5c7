"""Head office's side of the fleet: releases, their rollout, and what stores send."""
