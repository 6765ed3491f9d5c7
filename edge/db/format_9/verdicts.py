from edge.db import Tx


def apply(tx: Tx) -> None:
    tx.executescript("""
        -- It outlasts the car's offers, so that a verdict can always say what cars really got.
        ALTER TABLE cars ADD best_source TEXT;
        UPDATE cars SET best_source = (
            SELECT source FROM offers WHERE car = cars.serial
            ORDER BY instr('none popular counts model', source) DESC LIMIT 1
        ) WHERE serial IN (SELECT car FROM offers);
        CREATE TRIGGER note_best_source AFTER INSERT ON offers BEGIN
            UPDATE cars SET best_source = NEW.source WHERE serial = NEW.car
            AND ifnull(instr('none popular counts model', best_source), 0)
                < instr('none popular counts model', NEW.source);
        END;
    """)
