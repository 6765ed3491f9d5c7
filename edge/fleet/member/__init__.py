"""A store's side of the fleet: releases down, health and records up."""
