-- From format 8 to format 9. format_9.py runs this, and does what SQL cannot.

-- ORDERS, MADE ANEW: SQLite cannot drop a table's unique key in place

CREATE TABLE new_orders (  -- up to `voided`, as in format_8.sql
    serial INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL,
    number TEXT NOT NULL,
    business_day TEXT NOT NULL,
    device INTEGER REFERENCES devices,
    import_id INTEGER REFERENCES imports,
    revisions TEXT NOT NULL,
    received_at TEXT NOT NULL,
    sent_at TEXT,
    stated_at TEXT,
    at TEXT,
    lane TEXT,
    weather TEXT,
    temperature_c REAL,
    in_adding_order INTEGER NOT NULL,
    abandoned INTEGER NOT NULL,
    revenue INTEGER NOT NULL,
    is_refund INTEGER NOT NULL DEFAULT 0,
    voided TEXT NOT NULL DEFAULT '[]',
    road TEXT NOT NULL DEFAULT 'till',  -- till, cashier or export
    has_prices INTEGER NOT NULL DEFAULT 1,  -- or else its amounts are the menu's
    since INTEGER NOT NULL DEFAULT 0,
    until INTEGER
) STRICT;
CREATE TABLE new_order_lines (
    serial INTEGER NOT NULL REFERENCES new_orders ON DELETE CASCADE,
    line INTEGER NOT NULL,
    item TEXT NOT NULL,
    quantity INTEGER NOT NULL,
    amount INTEGER NOT NULL,
    options TEXT,  -- JSON: [[id, name, price]] as sold, or null if it has none
    parts TEXT,  -- likewise, of a meal
    sent_as TEXT,  -- the id in till_items of what a till called it, if it sent no item's id
    PRIMARY KEY (serial, line)
) STRICT, WITHOUT ROWID;
INSERT INTO sqlite_sequence SELECT 'new_orders', seq FROM sqlite_sequence
    WHERE name = 'orders';
INSERT INTO new_orders SELECT *, CASE
    WHEN device IS NULL THEN 'export'
    WHEN length(id) BETWEEN 14 AND 21 AND id NOT GLOB '*[^0-9a-z]*' AND id GLOB '*[g-z]*'
    THEN 'cashier' ELSE 'till' END, 1, 0, NULL FROM orders;
INSERT INTO new_order_lines SELECT *, NULL, NULL, NULL FROM order_lines;
DROP TABLE order_lines;
DROP TABLE orders;
ALTER TABLE new_orders RENAME TO orders;
ALTER TABLE new_order_lines RENAME TO order_lines;
ALTER TABLE session_lines ADD options TEXT;
ALTER TABLE session_lines ADD parts TEXT;

CREATE INDEX orders_by_number ON orders (number, business_day);
CREATE INDEX orders_by_time ON orders (business_day, at);
CREATE INDEX orders_by_road ON orders (road, business_day, at);
CREATE INDEX orders_by_import ON orders (import_id) WHERE import_id NOT NULL;
CREATE INDEX orders_as_stated ON orders (number, stated_at) WHERE stated_at IS NOT NULL;
CREATE INDEX undated_orders ON orders (revenue) WHERE business_day = '';
CREATE INDEX refunds ON orders (business_day) WHERE is_refund;

-- EDITIONS OF THE SALES (see editions.py), AND THE COPIES OF AN ORDER

CREATE TABLE editions (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    edition INTEGER NOT NULL,  -- a row is shown from its `since` to before its `until`
    is_open INTEGER NOT NULL,  -- rows that are not shown may exist
    is_drafting INTEGER NOT NULL,  -- only ever inside a transaction
    is_stale INTEGER NOT NULL,  -- a row that the draft replaces has changed meanwhile
    version INTEGER NOT NULL,  -- rises when orders come or go other than by new serials
    moving_ids TEXT  -- JSON: _Move in edge/db/item_ids.py, while one is under way
) STRICT;
INSERT INTO editions SELECT 1, 0, 0, 0, 0, coalesce(max(id), 0), NULL FROM imports;

CREATE TABLE order_copies (  -- what each road says of an order that came by several
    serial INTEGER PRIMARY KEY AUTOINCREMENT,
    order_number TEXT NOT NULL,  -- this and the next are the key in `orders`
    order_day TEXT NOT NULL,
    number TEXT NOT NULL,  -- this and the next are the copy's own
    business_day TEXT NOT NULL,
    device INTEGER REFERENCES devices,
    import_id INTEGER REFERENCES imports,
    doubt TEXT,  -- why it is held back, if it is
    revenue INTEGER NOT NULL,
    stored TEXT NOT NULL,  -- JSON: _Packed in edge/sales/sql/copies.py
    since INTEGER NOT NULL DEFAULT 0,
    until INTEGER
) STRICT;
CREATE INDEX copies_by_order ON order_copies (order_number, order_day);
CREATE INDEX copies_by_number ON order_copies (number, business_day);
CREATE INDEX copies_by_import ON order_copies (import_id);
CREATE INDEX held_copies ON order_copies (number, order_number, order_day)
    WHERE doubt NOT NULL;
CREATE INDEX held_by_total ON order_copies (doubt, revenue) WHERE doubt NOT NULL;

ALTER TABLE imports ADD since INTEGER NOT NULL DEFAULT 0;
ALTER TABLE imports ADD until INTEGER;
ALTER TABLE reductions ADD since INTEGER NOT NULL DEFAULT 0;
ALTER TABLE reductions ADD until INTEGER;
CREATE INDEX reductions_by_refund ON reductions (refund, refund_day) WHERE refund NOT NULL;
ALTER TABLE sessions ADD since INTEGER NOT NULL DEFAULT 0;
CREATE INDEX imported_sessions ON sessions (since) WHERE since > 0;
CREATE VIEW booked_sessions AS
    SELECT * FROM sessions WHERE since <= (SELECT edition FROM editions);

-- format_9.py gives each table that has `until` its `booked_` view, an index and a trigger.

CREATE TRIGGER outdate_draft_by_copy AFTER INSERT ON order_copies WHEN EXISTS (
    SELECT 1 FROM orders WHERE number = NEW.order_number AND business_day = NEW.order_day
    AND until > (SELECT edition FROM editions)
) BEGIN
    UPDATE editions SET is_stale = 1;
END;

-- In place of a unique key, since a draft's row may stand beside the one that is shown.
CREATE TRIGGER replace_order BEFORE INSERT ON orders
WHEN (SELECT NOT is_drafting AND NEW.since <= edition FROM editions) BEGIN
    DELETE FROM orders WHERE number = NEW.number AND business_day = NEW.business_day
        AND since <= (SELECT edition FROM editions);
END;

-- WHAT A MANAGER DOES TO A RECORD, AND THE BOUNDS ON WHAT UPLOADS LEAVE BEHIND

-- Null, `corrected` or `void`. A void record is `abandoned` too, and is in no verdict.
ALTER TABLE sessions ADD by_manager TEXT;
ALTER TABLE orders ADD by_manager TEXT;

ALTER TABLE superseded ADD key TEXT;  -- DEVICE/ID of a session, or DAY/NUMBER of an order
ALTER TABLE superseded ADD note TEXT;  -- what a manager did, if one replaced it

ALTER TABLE refused ADD ordinal INTEGER NOT NULL DEFAULT 0;  -- among all of its device's
ALTER TABLE refused ADD size INTEGER NOT NULL DEFAULT 0;  -- as sent; `record` may be cut
ALTER TABLE refused ADD disputes TEXT;  -- the key of a record that a manager has changed

CREATE TEMP TABLE places AS
    SELECT serial AS row, device, length(record) AS size,
        serial = max(serial) OVER (PARTITION BY device) AS is_newest,
        row_number() OVER (PARTITION BY device ORDER BY serial) AS ordinal,
        sum(min(length(record), 32768) + 500)
            OVER (PARTITION BY device ORDER BY serial DESC) AS room
    FROM refused;
DELETE FROM refused WHERE serial IN (SELECT row FROM places WHERE NOT is_newest AND room > (
    SELECT iif(sum(room) > 33554432, 33554432 / count(*), 2097152)
    FROM (SELECT min(max(room), 2097152) AS room FROM places GROUP BY device)
));
UPDATE refused
    SET ordinal = places.ordinal, size = places.size, record = substr(record, 1, 32768)
    FROM places WHERE row = serial;
DROP TABLE places;
CREATE INDEX refused_by_device ON refused (device, ordinal, size);
CREATE INDEX disputed ON refused (disputes, kind) WHERE disputes NOT NULL;

UPDATE superseded SET key = iif(
    kind = 'session',
    (stored ->> '$.record.device') || '/' || (stored ->> '$.record.id'),
    coalesce(stored ->> '$.record.business_day', '') || '/'
        || iif(stored ->> '$.record.is_refund', 'refund:', '')
        || order_number(stored ->> '$.record.id')
);
CREATE INDEX superseded_by_key ON superseded (kind, key);
DELETE FROM superseded WHERE serial IN (SELECT serial FROM (
    SELECT serial,
        row_number() OVER (PARTITION BY kind, key ORDER BY serial) AS from_first,
        row_number() OVER (PARTITION BY kind, key ORDER BY serial DESC) AS from_last
    FROM superseded
) WHERE from_first > 1 AND from_last > 10);

-- MENU VERSIONS AS EDITS, WHAT MENU FILES SAID, AND BOTH VALUES OF A CHANGE

-- JSON: a Delta in edge/menu/sql/deltas.py, from the version before. `categories` is then empty.
ALTER TABLE menus ADD edits TEXT;
ALTER TABLE menus ADD digest TEXT NOT NULL DEFAULT '';  -- of the whole menu
CREATE INDEX whole_menus ON menus (version) WHERE edits IS NULL;
CREATE INDEX sequences_by_menu ON sequences (menu);
DROP TRIGGER send_menu;  -- `edits` send only the items that they change
CREATE TRIGGER send_menu AFTER INSERT ON menus
WHEN NEW.edits IS NULL AND (SELECT shares FROM restaurant) BEGIN
    INSERT INTO to_send SELECT 'item', id FROM items;
END;

ALTER TABLE items ADD listing TEXT;  -- JSON: a retired item, as it last stood on the menu
UPDATE items SET listing = last.value FROM (
    SELECT json_extract(item.value, '$.id') AS id, item.value, max(version) AS version
    FROM menus, json_each(categories) AS category,
        json_each(category.value, '$.items') AS item
    GROUP BY 1
) AS last WHERE last.id = items.id AND last.version < (SELECT max(version) FROM menus);

CREATE TABLE retired_choices (  -- as they last stood on the menu
    id TEXT PRIMARY KEY,
    price INTEGER NOT NULL,  -- before the name, so that a repair can tell this from `items`
    name TEXT NOT NULL,
    allergens TEXT NOT NULL  -- JSON
) STRICT;

CREATE TABLE menu_files (  -- what they said when they were imported
    serial INTEGER PRIMARY KEY AUTOINCREMENT,
    source TEXT NOT NULL,  -- see edge/menu/sql/menu_files.py
    menu INTEGER NOT NULL,  -- the version in force afterwards
    categories TEXT NOT NULL  -- JSON, as in `menus`
) STRICT;

ALTER TABLE changes ADD details TEXT;  -- JSON: [{subject, field, old, new}]
ALTER TABLE changes ADD menu INTEGER REFERENCES menus ON DELETE SET NULL;  -- that it made
ALTER TABLE changes ADD rules TEXT;  -- JSON: the rules that it changed, [before, after]
CREATE INDEX changes_by_menu ON changes (menu) WHERE menu NOT NULL;

-- THE PARTY THAT A TICKET IS FROM

ALTER TABLE tickets ADD origin TEXT NOT NULL DEFAULT 'tablet';  -- TicketOrigin in edge/bills
ALTER TABLE tickets ADD session TEXT;  -- its id, if the tablet gave it
-- The serial of the last session at its arrival. Its party's comes later.
ALTER TABLE tickets ADD after_session INTEGER NOT NULL DEFAULT 0;
UPDATE tickets SET after_session = (SELECT coalesce(max(serial), 0) FROM sessions);
CREATE INDEX tickets_by_device ON tickets (device, serial);
CREATE INDEX rounds_by_party ON tickets (device, session, serial) WHERE kind = 'order';
CREATE INDEX tickets_with_allergies ON tickets (asked_at, device) WHERE excluded != '[]';

-- BILLS. No foreign key joins these to each other or to tickets: a repair would then drop a
-- round because its bill was lost.

CREATE TABLE bills (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    table_name TEXT NOT NULL,
    opened_at TEXT NOT NULL,
    closed_at TEXT,
    merged_into INTEGER,  -- the bill that has its parties. It is then closed, and empty.
    service_rate INTEGER NOT NULL,  -- in hundredths of a percent
    service_charge INTEGER,  -- as it was closed
    split TEXT NOT NULL DEFAULT '{}',  -- JSON: Split in edge/bills/model/bills.py
    log TEXT NOT NULL DEFAULT '[]',  -- JSON: [{at, who, what}]
    version INTEGER NOT NULL  -- see edge/bills/sql/versions.py
) STRICT;
CREATE INDEX bills_by_version ON bills (version);
CREATE INDEX open_bills ON bills (table_name) WHERE closed_at IS NULL;
CREATE INDEX merged_bills ON bills (merged_into) WHERE merged_into NOT NULL;
CREATE INDEX closed_bills ON bills (version) WHERE closed_at NOT NULL;

CREATE TABLE parties (  -- those that have a bill
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    bill INTEGER NOT NULL,
    first_bill INTEGER NOT NULL,  -- the one that was opened for it, before any merge
    device INTEGER NOT NULL REFERENCES devices,  -- this and the next are its key in `sessions`
    session TEXT NOT NULL,
    menu TEXT NOT NULL,  -- the digest of the one whose prices it pays
    seat_device INTEGER REFERENCES devices,  -- the tablet that it uses now, and its id there
    seat_session TEXT,
    is_last_seated INTEGER NOT NULL DEFAULT 0,  -- at that tablet
    has_finished INTEGER NOT NULL DEFAULT 0,
    UNIQUE (device, session)
) STRICT;
CREATE INDEX parties_by_bill ON parties (bill);
CREATE INDEX last_seated ON parties (seat_device) WHERE is_last_seated;

CREATE TABLE handovers (  -- the id that a party has, or had, at a tablet that took it over
    device INTEGER NOT NULL REFERENCES devices,
    session TEXT NOT NULL,
    party INTEGER NOT NULL,
    PRIMARY KEY (device, session)
) STRICT;
CREATE INDEX handovers_by_party ON handovers (party);

ALTER TABLE tickets ADD party INTEGER;
ALTER TABLE tickets ADD fingerprint TEXT;  -- of what a tablet sent
ALTER TABLE tickets ADD taken_by TEXT;  -- of a spoken order
ALTER TABLE tickets ADD ticked_by TEXT;
ALTER TABLE tickets ADD version INTEGER NOT NULL DEFAULT 0;  -- as in `bills`
CREATE INDEX tickets_by_version ON tickets (version);
CREATE INDEX tickets_by_party ON tickets (party) WHERE party NOT NULL;
CREATE INDEX spoken_tickets ON tickets (id) WHERE origin = 'staff';

ALTER TABLE devices ADD stands_in_for TEXT;  -- the table that a spare tablet has taken over
CREATE INDEX spare_tablets ON devices (name) WHERE stands_in_for NOT NULL;
ALTER TABLE restaurant ADD service_rate INTEGER NOT NULL DEFAULT 0;  -- of a new bill

-- RANKINGS, PACKED: see rankings.py

UPDATE sequences SET ranking = packed(ranking) WHERE ranking != x'';
UPDATE standing_orders SET ranking = packed(ranking);

-- RESTORING

CREATE TABLE revocations (  -- tokens, passwords and imports that no restore may bring back
    serial INTEGER PRIMARY KEY,
    mark BLOB NOT NULL UNIQUE  -- see edge/db/revocations.py
) STRICT;

-- JSON: what a manager must check after a restore or a repair, as sentences
ALTER TABLE restaurant ADD to_review TEXT NOT NULL DEFAULT '[]';

-- SUGGESTIONS

ALTER TABLE offers ADD turn INTEGER NOT NULL DEFAULT 0;  -- how many the car had had before
-- JSON: of each item at its place, given those before it. Empty for an arm that draws nothing.
ALTER TABLE offers ADD probabilities TEXT NOT NULL DEFAULT '[]';
ALTER TABLE offers ADD replaces TEXT NOT NULL DEFAULT '[]';  -- JSON: [[item id, upgrade's place]]
-- For the likeliest items: the CRC-32 of the id, and as a float16 the logarithm of how many times
-- its usual chance it had with this basket. Little-endian. Null where `uplift` does not learn.
ALTER TABLE offers ADD affinities BLOB;

CREATE TABLE table_offers (  -- what each party was shown; joined to `sessions` by their key
    serial INTEGER PRIMARY KEY,
    device INTEGER NOT NULL REFERENCES devices,
    session TEXT NOT NULL,
    arm TEXT NOT NULL,
    seen_at TEXT NOT NULL,
    basket TEXT NOT NULL,  -- this and the rest are as in `offers`
    items TEXT NOT NULL,
    source TEXT NOT NULL,
    probabilities TEXT NOT NULL,
    replaces TEXT NOT NULL,
    affinities BLOB
) STRICT;
CREATE INDEX table_offers_by_party ON table_offers (device, session);

-- VERDICTS

CREATE INDEX sessions_without_arm ON sessions (received_at) WHERE arm IS NULL;

-- Of its basket when it first asked, at the menu's prices. Null if unknown.
ALTER TABLE cars ADD first_value INTEGER;

-- It outlasts the car's offers, so that a verdict can always say what cars really got.
ALTER TABLE cars ADD best_source TEXT;
UPDATE cars SET best_source = (
    SELECT source FROM offers WHERE car = cars.serial
    ORDER BY instr('none popular counts memory model uplift', source) DESC LIMIT 1
) WHERE serial IN (SELECT car FROM offers);
CREATE TRIGGER note_best_source AFTER INSERT ON offers BEGIN
    UPDATE cars SET best_source = NEW.source WHERE serial = NEW.car
    AND ifnull(instr('none popular counts memory model uplift', best_source), 0)
        < instr('none popular counts memory model uplift', NEW.source);
END;

-- THE FLEET

-- A refund tells head office whether its number is that of an order's copy, which is not sent.
CREATE TRIGGER send_refunds_on_insert AFTER INSERT ON order_copies
WHEN (SELECT shares FROM restaurant) BEGIN
    INSERT INTO to_send SELECT 'order', business_day || '/' || number FROM orders
    WHERE number = 'refund:' || NEW.number;
END;
CREATE TRIGGER send_refunds_on_delete AFTER DELETE ON order_copies
WHEN (SELECT shares FROM restaurant) BEGIN
    INSERT INTO to_send SELECT 'order', business_day || '/' || number FROM orders
    WHERE number = 'refund:' || OLD.number;
END;

-- A record that is stored anew gets a new serial, which hides that it is from before.
CREATE TABLE former_records (  -- from before the store had its id
    kind TEXT NOT NULL,
    key TEXT NOT NULL,  -- as in the outbox
    is_own INTEGER NOT NULL,  -- it had not been sent yet, so it goes under the new id
    PRIMARY KEY (kind, key)
) STRICT, WITHOUT ROWID;
CREATE TRIGGER note_former_order AFTER DELETE ON orders
WHEN OLD.serial <= (SELECT value ->> 'order' FROM fleet_notes WHERE name = 'shared')
AND NOT EXISTS (
    SELECT 1 FROM former_records
    WHERE kind = 'order' AND key = OLD.business_day || '/' || OLD.number
) BEGIN
    INSERT INTO former_records VALUES ('order', OLD.business_day || '/' || OLD.number, 0);
END;
CREATE TRIGGER note_former_session BEFORE INSERT ON sessions
WHEN (SELECT serial FROM sessions WHERE device = NEW.device AND id = NEW.id)
    <= (SELECT value ->> 'session' FROM fleet_notes WHERE name = 'shared')
AND NOT EXISTS (
    SELECT 1 FROM former_records WHERE kind = 'session' AND key = NEW.device || '/' || NEW.id
) BEGIN
    INSERT INTO former_records VALUES ('session', NEW.device || '/' || NEW.id, 0);
END;

-- What a stopped arm made worse. Format 8 has that only as the first words of the reason.
ALTER TABLE stops ADD COLUMN measure TEXT NOT NULL DEFAULT 'tab_value';
UPDATE stops SET measure = CASE
    WHEN reason LIKE 'margin %' THEN 'margin'
    WHEN reason LIKE 'length of stay %' THEN 'duration'
    WHEN reason LIKE 'takings a minute %' THEN 'revenue_rate'
    WHEN reason LIKE 'stars %' THEN 'feedback'
    ELSE measure END;

-- THE KITCHEN

CREATE TABLE station_warnings (  -- the allergy tickets that each station must read
    ticket INTEGER NOT NULL REFERENCES tickets ON DELETE CASCADE,
    station TEXT NOT NULL,
    read_at TEXT,
    version INTEGER NOT NULL,  -- as in `bills`
    UNIQUE (ticket, station)
) STRICT;
CREATE INDEX station_warnings_by_version ON station_warnings (version);

CREATE TABLE printers (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    setup TEXT NOT NULL,  -- JSON: PrinterSetup in edge/kitchen/model/printers.py
    stand_in INTEGER  -- the printer that gets what it fails to print, until it prints again
) STRICT;

CREATE TABLE print_jobs (
    serial INTEGER PRIMARY KEY AUTOINCREMENT,
    printer INTEGER NOT NULL REFERENCES printers ON DELETE CASCADE,
    slip TEXT NOT NULL,  -- JSON: [[text, style, amount]]; emptied when it is done
    queued_at TEXT NOT NULL,
    may_have_printed INTEGER NOT NULL DEFAULT 0,  -- set before its first byte is sent
    done_at TEXT,  -- printed or dismissed
    version INTEGER NOT NULL  -- as in `bills`
) STRICT;
CREATE INDEX print_jobs_by_version ON print_jobs (version);
CREATE INDEX print_jobs_by_printer ON print_jobs (printer, done_at, serial);

-- THE DRIVE-THRU

ALTER TABLE restaurant ADD tax_rate INTEGER NOT NULL DEFAULT 0;  -- in thousandths of a percent
ALTER TABLE restaurant ADD tax_is_included INTEGER NOT NULL DEFAULT 0;

CREATE TABLE till_items (  -- the products that a till calls by no menu item's id or name
    id TEXT PRIMARY KEY,  -- a hash of the next two
    plu TEXT NOT NULL,  -- this or the name may be empty
    name TEXT NOT NULL,
    price INTEGER,  -- for one, when it was last seen
    seen_at TEXT NOT NULL,
    sold INTEGER NOT NULL,  -- portions in finished orders, while it matched nothing
    stored_as TEXT,  -- the id that those orders have for it
    is_mapped INTEGER NOT NULL DEFAULT 0,  -- a manager or a menu file has said what it is
    is_from_a_file INTEGER NOT NULL DEFAULT 0,
    item TEXT NOT NULL DEFAULT ''  -- empty if it is not a menu item
) STRICT;

-- THE MENU BOARD

CREATE TABLE board (  -- no row until the owner changes something
    id INTEGER PRIMARY KEY CHECK (id = 1),
    screens INTEGER NOT NULL,
    promoted TEXT NOT NULL,  -- JSON: [item id]
    hidden TEXT NOT NULL,  -- JSON: [item id]
    dish_order TEXT NOT NULL,  -- owner or learned
    background TEXT NOT NULL,  -- #rrggbb, like the other colours
    accent TEXT NOT NULL,
    logo BLOB,  -- WebP
    logo_colour TEXT  -- its average
) STRICT;

CREATE TABLE board_categories (  -- those that the owner has placed
    category TEXT PRIMARY KEY,
    screens TEXT NOT NULL,  -- JSON: [screen]; empty if it is not shown
    items TEXT NOT NULL  -- JSON: [item id], by which it is known after a rename
) STRICT;

CREATE TABLE board_order (  -- the learned order, so that a restart moves no dish
    id INTEGER PRIMARY KEY CHECK (id = 1),
    items TEXT NOT NULL,  -- JSON: [item id], category after category
    fixed_at TEXT NOT NULL  -- it holds for the daypart of this time
) STRICT;

CREATE TABLE till_feed (  -- no row until a manager sets it up
    id INTEGER PRIMARY KEY CHECK (id = 1),
    setup TEXT NOT NULL  -- JSON
) STRICT;

-- HEAD OFFICE

CREATE TABLE variations (  -- how a region's or a store's menu differs from the chain's
    scope TEXT NOT NULL CHECK (scope IN ('region', 'store')),
    name TEXT NOT NULL,
    item TEXT NOT NULL,  -- or a choice
    -- In the other order, a repair would take the pages of SQLite's own schema for this table's.
    currency TEXT,  -- JSON. Null for the chain's own.
    price INTEGER,  -- null if it is left out
    PRIMARY KEY (scope, name, item)
) STRICT;

-- IMPORTING

CREATE TABLE layouts (  -- how the owner has said to read files with these headings
    headings TEXT PRIMARY KEY,  -- one a line
    answers TEXT NOT NULL  -- JSON
) STRICT;

CREATE TABLE till_link (  -- how far the link to a till's service has got; never its credentials
    name TEXT PRIMARY KEY,  -- progress or followed
    value TEXT NOT NULL  -- JSON
) STRICT;
