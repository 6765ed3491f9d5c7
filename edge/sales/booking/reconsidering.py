from edge.sales.booking.book import by_source as by_source
