from edge.reviews.service import Quotes as Quotes
