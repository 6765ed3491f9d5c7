from edge.suggesting.sql import MAX_ORDERS as MAX_ORDERS
from edge.suggesting.sql import past_orders

load = past_orders
