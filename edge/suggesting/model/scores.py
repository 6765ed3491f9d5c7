from edge.suggesting.model.context import Scores as Scores
