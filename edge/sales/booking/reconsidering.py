from edge.sales.booking.book import Book, release
from edge.sales.booking.book import by_source as by_source
from edge.sales.booking.matching import Matcher


def reconsider(book: Book) -> None:
    for records in by_source(one for key in book.to_reconsider for one in release(book.tx, key)):
        for plan in Matcher(book.settings).plans(book.tx, records):
            book.add(plan)
