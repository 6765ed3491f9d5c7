-- The database as release 0.1.0 made it. Never change a statement here: add a migration.
-- format_9.sql has what has changed since.
--
-- Money is in minor units. Times are ISO 8601 in UTC, so that they sort as text.

-- THE RESTAURANT, AND WHO HAS ACCESS

CREATE TABLE restaurant (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    currency TEXT NOT NULL,
    decimals INTEGER NOT NULL,
    timezone TEXT NOT NULL,
    day_starts_hour INTEGER NOT NULL,
    created_at TEXT NOT NULL,
    secret BLOB NOT NULL,  -- keys the assignment of arms
    setup_version INTEGER NOT NULL,  -- rises with each change that a server must load
    store TEXT,  -- this and the next are its names in a chain
    region TEXT,
    weather TEXT,  -- JSON: [[weather, temperature_c], set, expires]
    rules TEXT NOT NULL DEFAULT '{}',  -- JSON: MenuRules in edge/menu/model/rules.py
    clock_behind_s INTEGER NOT NULL DEFAULT 0,  -- this machine's clock, by what the devices say
    name TEXT,  -- as guests know it
    origins TEXT NOT NULL DEFAULT '[]',  -- JSON: allowed web clients
    backed_up_at TEXT,
    shares INTEGER NOT NULL DEFAULT 0,  -- sales, with head office
    thinned_until INTEGER NOT NULL DEFAULT 0  -- sessions up to this serial have no `ranking` left
) STRICT;

CREATE TABLE devices (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    role TEXT NOT NULL,
    token_hash BLOB UNIQUE,  -- null once revoked
    paired_at TEXT NOT NULL,
    revoked_at TEXT,
    last_seen_at TEXT
) STRICT;

CREATE TABLE logins (
    name TEXT PRIMARY KEY,  -- case-folded
    role TEXT NOT NULL,
    password_hash TEXT NOT NULL
) STRICT;

CREATE TABLE sign_ins (
    token_hash BLOB PRIMARY KEY,
    login TEXT NOT NULL REFERENCES logins ON DELETE CASCADE,
    expires_at TEXT NOT NULL
) STRICT;

CREATE TABLE changes (  -- the change log
    serial INTEGER PRIMARY KEY,
    at TEXT NOT NULL,
    who TEXT NOT NULL,
    what TEXT NOT NULL
) STRICT;

-- THE MENU

CREATE TABLE items (  -- all that was ever listed or imported, as last known
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    price INTEGER NOT NULL
) STRICT;

CREATE TABLE menus (
    version INTEGER PRIMARY KEY,
    published_at TEXT NOT NULL,
    categories TEXT NOT NULL  -- JSON: each Category in edge/menu/model/menu.py, with its items
) STRICT;

CREATE TABLE photos (
    id TEXT PRIMARY KEY,  -- the start of its SHA-256
    jpeg BLOB NOT NULL
) STRICT;

-- EXPERIMENTS, AND WHAT GUESTS WERE SHOWN

CREATE TABLE periods (
    id INTEGER PRIMARY KEY,
    surface TEXT NOT NULL,  -- menu or board
    started_at TEXT NOT NULL,
    experiment TEXT NOT NULL,  -- JSON
    forgotten INTEGER NOT NULL DEFAULT 0  -- its sequences or cars that were deleted, having no sale
) STRICT;

CREATE TABLE stops (  -- arms shown to do harm
    period INTEGER NOT NULL REFERENCES periods,
    arm TEXT NOT NULL,
    at TEXT NOT NULL,
    reason TEXT NOT NULL,
    PRIMARY KEY (period, arm)
) STRICT;

CREATE TABLE sequences (  -- the menu as each session was shown it
    device INTEGER NOT NULL REFERENCES devices,
    session TEXT NOT NULL,
    id TEXT NOT NULL UNIQUE,
    served_at TEXT NOT NULL,
    period INTEGER NOT NULL REFERENCES periods,
    arm TEXT NOT NULL,
    menu INTEGER NOT NULL REFERENCES menus,
    ranking BLOB NOT NULL,  -- little-endian uint16 indexes into the menu's dishes
    withheld TEXT NOT NULL,  -- JSON: the items left out of the first answer
    shuffled INTEGER NOT NULL DEFAULT 0,  -- wholly at random
    instead_of TEXT,  -- the arm assigned, if it had been stopped
    closed TEXT NOT NULL DEFAULT '[]',  -- JSON: category ids
    held TEXT NOT NULL DEFAULT '[]',  -- JSON: indexes of dishes
    PRIMARY KEY (device, session)
) STRICT;
CREATE INDEX sequences_by_period ON sequences (period);

CREATE TABLE standing_orders (  -- the `choice` policy's rankings, so that a restart moves no dish
    brief TEXT PRIMARY KEY,  -- JSON: {target, goal, daypart, max_move}
    menu INTEGER NOT NULL REFERENCES menus,
    ranking BLOB NOT NULL
) STRICT;

CREATE TABLE models (
    serial INTEGER PRIMARY KEY AUTOINCREMENT,  -- the highest is the active one
    id TEXT NOT NULL UNIQUE,
    installed_at TEXT NOT NULL,
    is_release INTEGER NOT NULL DEFAULT 0  -- from head office
) STRICT;

CREATE TABLE cars (  -- orders for which a board asked; joined to `orders` by their key
    serial INTEGER PRIMARY KEY,
    number TEXT NOT NULL,
    business_day TEXT NOT NULL,
    seen_at TEXT NOT NULL,
    period INTEGER NOT NULL REFERENCES periods,
    arm TEXT NOT NULL,
    instead_of TEXT,
    UNIQUE (number, business_day)
) STRICT;
CREATE INDEX cars_by_period ON cars (period);

CREATE TABLE offers (  -- what each car was shown
    car INTEGER NOT NULL REFERENCES cars ON DELETE CASCADE,
    basket TEXT NOT NULL,  -- this and the next are JSON: item ids
    items TEXT NOT NULL,
    source TEXT NOT NULL,
    PRIMARY KEY (car, basket, items)
) STRICT, WITHOUT ROWID;

CREATE TABLE weather (
    at TEXT PRIMARY KEY,  -- a local date, or a UTC date and hour such as 2026-03-01T19
    weather TEXT,
    temperature_c REAL
) STRICT, WITHOUT ROWID;

-- SALES

CREATE TABLE sessions (
    serial INTEGER PRIMARY KEY AUTOINCREMENT,  -- a revision takes a new one
    device INTEGER NOT NULL REFERENCES devices,
    id TEXT NOT NULL,
    revisions TEXT NOT NULL,  -- JSON: revision -> fingerprint
    received_at TEXT NOT NULL,
    sent_at TEXT,  -- this and the next are by the device's own clock
    stated_at TEXT,
    started_at TEXT NOT NULL,
    sequence_id TEXT,
    arm TEXT,  -- the sequence's, repeated here for the index
    duration_s REAL NOT NULL,
    covers INTEGER,
    hidden TEXT NOT NULL,  -- JSON: item ids
    food_stars REAL,
    drinks_stars REAL,
    service_stars REAL,
    menu_stars REAL,
    abandoned INTEGER NOT NULL,
    revenue INTEGER NOT NULL,
    margin INTEGER,  -- null if the menu as served had no costs
    shuffled INTEGER NOT NULL DEFAULT 0,  -- the sequence's
    UNIQUE (device, id)
) STRICT;
CREATE INDEX sessions_to_correlate ON sessions (serial) WHERE arm = 'correlation' OR shuffled;
CREATE INDEX sessions_by_time ON sessions (started_at);

CREATE TABLE session_lines (
    serial INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    line INTEGER NOT NULL,
    item TEXT NOT NULL,
    quantity INTEGER NOT NULL,
    amount INTEGER NOT NULL,  -- the line's total
    PRIMARY KEY (serial, line)
) STRICT, WITHOUT ROWID;

CREATE TABLE imports (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    imported_at TEXT NOT NULL,
    file TEXT NOT NULL,
    sha256 TEXT NOT NULL UNIQUE,
    options TEXT NOT NULL,  -- JSON: the flags given
    built_menu INTEGER REFERENCES menus
) STRICT;

CREATE TABLE orders (
    serial INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL,
    number TEXT NOT NULL,  -- the id without padding or marks
    business_day TEXT NOT NULL,  -- empty for a file without dates
    device INTEGER REFERENCES devices,  -- if uploaded
    import_id INTEGER REFERENCES imports,  -- if imported
    revisions TEXT NOT NULL,
    received_at TEXT NOT NULL,
    sent_at TEXT,
    stated_at TEXT,
    at TEXT,  -- null for a file without times
    lane TEXT,
    weather TEXT,
    temperature_c REAL,
    in_adding_order INTEGER NOT NULL,
    abandoned INTEGER NOT NULL,
    revenue INTEGER NOT NULL,
    -- An imported refund is a row with negative lines, and `refund:` before its number.
    -- Its `voided` lines are those that a reduction has taken off the order itself.
    is_refund INTEGER NOT NULL DEFAULT 0,
    voided TEXT NOT NULL DEFAULT '[]',  -- JSON: an export's void lines
    UNIQUE (number, business_day)
) STRICT;
CREATE INDEX orders_by_time ON orders (business_day, at);
CREATE INDEX orders_as_stated ON orders (number, stated_at) WHERE stated_at IS NOT NULL;
CREATE INDEX refunds ON orders (business_day) WHERE is_refund;

CREATE TABLE order_lines (
    serial INTEGER NOT NULL REFERENCES orders ON DELETE CASCADE,
    line INTEGER NOT NULL,
    item TEXT NOT NULL,
    quantity INTEGER NOT NULL,
    amount INTEGER NOT NULL,
    PRIMARY KEY (serial, line)
) STRICT, WITHOUT ROWID;

CREATE TABLE reductions (  -- what orders have lost
    serial INTEGER PRIMARY KEY,
    number TEXT NOT NULL,  -- this and the next are the order's
    business_day TEXT NOT NULL,
    last_day TEXT NOT NULL,  -- on which a refund for it can be dated
    item TEXT NOT NULL,
    portions INTEGER NOT NULL,
    amount INTEGER NOT NULL,  -- off its price, where no portion was lost
    refund TEXT,  -- this and the next are the key of the refund that it stands for
    refund_day TEXT
) STRICT;
CREATE INDEX free_reductions ON reductions (last_day) WHERE refund IS NULL;
CREATE INDEX reductions_by_order ON reductions (number, business_day);

CREATE TABLE superseded (  -- sessions and orders as they were before a revision
    serial INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,
    replaced_at TEXT NOT NULL,
    stored TEXT NOT NULL  -- JSON: {record, receipt}
) STRICT;

CREATE TABLE refused (  -- conflicting and rejected uploads, for the manager to see
    serial INTEGER PRIMARY KEY,
    received_at TEXT NOT NULL,
    sent_at TEXT,
    device INTEGER NOT NULL REFERENCES devices,
    kind TEXT NOT NULL,
    id TEXT,
    status TEXT NOT NULL,
    reason TEXT NOT NULL,
    record BLOB NOT NULL,  -- the bytes as sent
    record_hash BLOB NOT NULL
) STRICT;
-- A resend is kept once, but the same bytes on another day may be another sale.
CREATE UNIQUE INDEX refused_once ON refused (device, record_hash, substr(received_at, 1, 10));

CREATE TABLE tickets (  -- what tables have asked the staff for
    serial INTEGER PRIMARY KEY AUTOINCREMENT,
    device INTEGER NOT NULL REFERENCES devices,
    id TEXT NOT NULL,
    kind TEXT NOT NULL,  -- order, bill or allergy
    asked_at TEXT NOT NULL,
    lines TEXT NOT NULL,  -- JSON: [{item, name, quantity, amount, choices}]
    excluded TEXT NOT NULL,  -- JSON: allergens
    was_late INTEGER NOT NULL,  -- the tablet could not send it at once
    done_at TEXT,
    UNIQUE (device, id)
) STRICT;
CREATE INDEX tickets_by_state ON tickets (done_at, serial);

-- REVIEWS

CREATE TABLE reviews (  -- at most one row: this restaurant's
    id TEXT PRIMARY KEY,  -- as the file calls it
    loaded_at TEXT NOT NULL,
    profile TEXT NOT NULL  -- JSON: Profile in edge/reviews/model.py
) STRICT;

CREATE TABLE neighbours (  -- the group's restaurants
    id TEXT PRIMARY KEY,
    is_own INTEGER NOT NULL,
    is_from_visits INTEGER NOT NULL,  -- or else from reviews
    neighbourhood TEXT NOT NULL  -- JSON: Neighbourhood, likewise
) STRICT;
CREATE INDEX own_neighbours ON neighbours (is_own) WHERE is_own;

CREATE TABLE quotes (  -- approved, to be shown under a dish
    item TEXT PRIMARY KEY,
    text TEXT NOT NULL
) STRICT;

-- THE FLEET

CREATE TABLE fleet_notes (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL  -- JSON: see each use of `Note` in edge/db/notes.py
) STRICT;

CREATE TABLE outbox (  -- the keys of what head office has yet to be sent
    serial INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    key TEXT NOT NULL,
    UNIQUE (kind, key)
) STRICT;

-- Not INSERT OR REPLACE: inside a trigger, the outer statement's OR clause overrides that.
CREATE VIEW to_send AS SELECT kind, key FROM outbox;
CREATE TRIGGER send INSTEAD OF INSERT ON to_send BEGIN
    DELETE FROM outbox WHERE kind = NEW.kind AND key = CAST(NEW.key AS TEXT);
    INSERT INTO outbox (kind, key) VALUES (NEW.kind, NEW.key);
END;

CREATE TRIGGER send_order AFTER INSERT ON orders WHEN (SELECT shares FROM restaurant) BEGIN
    INSERT INTO to_send SELECT 'order', NEW.business_day || '/' || NEW.number
    UNION ALL SELECT 'period', period FROM cars
        WHERE number = NEW.number AND business_day = NEW.business_day;
END;
CREATE TRIGGER send_order_line AFTER UPDATE ON order_lines
WHEN (SELECT shares FROM restaurant) BEGIN
    INSERT INTO to_send
    SELECT 'order', business_day || '/' || number FROM orders WHERE serial = NEW.serial;
END;
CREATE TRIGGER send_session AFTER INSERT ON sessions
WHEN (SELECT shares FROM restaurant) BEGIN
    INSERT INTO to_send SELECT 'session', NEW.device || '/' || NEW.id
    UNION ALL SELECT 'period', period FROM sequences WHERE id = NEW.sequence_id;
END;
CREATE TRIGGER send_session_line AFTER UPDATE ON session_lines
WHEN (SELECT shares FROM restaurant) BEGIN
    INSERT INTO to_send
    SELECT 'session', device || '/' || id FROM sessions WHERE serial = NEW.serial;
END;
CREATE TRIGGER send_stop AFTER INSERT ON stops WHEN (SELECT shares FROM restaurant) BEGIN
    INSERT INTO to_send VALUES ('period', NEW.period);
END;
CREATE TRIGGER send_menu AFTER INSERT ON menus WHEN (SELECT shares FROM restaurant) BEGIN
    INSERT INTO to_send SELECT 'item', id FROM items;
END;
CREATE TRIGGER send_item AFTER INSERT ON items WHEN (SELECT shares FROM restaurant) BEGIN
    INSERT INTO to_send VALUES ('item', NEW.id);
END;

-- Also while sharing is paused: nothing else would tell head office that these are gone.
CREATE TRIGGER send_removed_order AFTER DELETE ON orders
WHEN EXISTS (SELECT 1 FROM fleet_notes WHERE name = 'shared') BEGIN
    INSERT INTO to_send SELECT 'order', OLD.business_day || '/' || OLD.number
    UNION ALL SELECT 'period', period FROM cars
        WHERE number = OLD.number AND business_day = OLD.business_day;
END;
CREATE TRIGGER send_removed_item AFTER DELETE ON items
WHEN EXISTS (SELECT 1 FROM fleet_notes WHERE name = 'shared') BEGIN
    INSERT INTO to_send VALUES ('item', OLD.id);
END;
