"""The tables of `games.sqlite`, as the steps that made them."""

# Entry n takes a file from version n to n + 1. Once released, an entry never changes: add another.
MIGRATIONS = [
    """
    CREATE TABLE games (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        revision INTEGER NOT NULL DEFAULT 0,
        info TEXT NOT NULL
    );
    CREATE TABLE events (
        game INTEGER NOT NULL REFERENCES games ON DELETE CASCADE,
        id TEXT NOT NULL,
        json TEXT NOT NULL,
        PRIMARY KEY (game, id)
    );
    CREATE TABLE corrections (
        game INTEGER NOT NULL REFERENCES games ON DELETE CASCADE,
        position INTEGER NOT NULL,
        json TEXT NOT NULL,
        PRIMARY KEY (game, position)
    );
    CREATE TABLE withdrawn (
        game INTEGER NOT NULL REFERENCES games ON DELETE CASCADE,
        id TEXT NOT NULL,
        json TEXT NOT NULL,
        PRIMARY KEY (game, id)
    );
    CREATE TABLE views (
        game INTEGER NOT NULL REFERENCES games ON DELETE CASCADE,
        t REAL NOT NULL,
        zipped_json BLOB NOT NULL,
        PRIMARY KEY (game, t)
    );
    CREATE TABLE evidence (
        game INTEGER NOT NULL REFERENCES games ON DELETE CASCADE,
        verdict TEXT NOT NULL,
        jpeg BLOB NOT NULL,
        PRIMARY KEY (game, verdict)
    );
    CREATE TABLE finishes (
        game INTEGER NOT NULL REFERENCES games ON DELETE CASCADE,
        event TEXT NOT NULL,
        zipped_json BLOB NOT NULL,
        PRIMARY KEY (game, event)
    )
    """,
    """
    CREATE TABLE steps (
        game INTEGER NOT NULL REFERENCES games ON DELETE CASCADE,
        position INTEGER NOT NULL,
        json TEXT NOT NULL,
        PRIMARY KEY (game, position)
    );
    INSERT INTO steps SELECT game, position, '{}' FROM corrections;
    CREATE TABLE results (
        game INTEGER PRIMARY KEY REFERENCES games ON DELETE CASCADE,
        revision INTEGER NOT NULL,
        json TEXT NOT NULL
    );
    CREATE TABLE queue (game INTEGER PRIMARY KEY REFERENCES games ON DELETE CASCADE);
    INSERT INTO queue SELECT id FROM games WHERE CASE WHEN json_valid(info) THEN
        NOT json_extract(info, '$.live') AND NOT json_extract(info, '$.finished')
        AND coalesce(json_extract(info, '$.video') GLOB '*games?' || id || '?video-*', 1)
    END
    """,
    """
    ALTER TABLE games ADD identity AS (CASE WHEN json_valid(info) THEN json_extract(info, '$.identity') END);
    ALTER TABLE games ADD played AS (CASE WHEN json_valid(info) THEN json_extract(info, '$.played') END);
    CREATE INDEX games_by_identity ON games (identity);
    CREATE INDEX games_by_date ON games (played);
    CREATE TABLE players (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        name TEXT NOT NULL,
        merged_into INTEGER REFERENCES players ON DELETE CASCADE
    );
    CREATE INDEX players_by_merge ON players (merged_into);
    CREATE TABLE names (
        key TEXT PRIMARY KEY,
        player INTEGER NOT NULL REFERENCES players ON DELETE CASCADE,
        name TEXT NOT NULL
    );
    CREATE INDEX names_by_player ON names (player);
    CREATE TABLE seats (
        game INTEGER NOT NULL REFERENCES games ON DELETE CASCADE,
        seat TEXT NOT NULL,
        player INTEGER NOT NULL REFERENCES players,
        PRIMARY KEY (game, seat)
    );
    CREATE INDEX seats_by_player ON seats (player);
    CREATE TABLE renamings (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        player INTEGER NOT NULL REFERENCES players ON DELETE CASCADE,
        old TEXT NOT NULL,
        new TEXT NOT NULL,
        merged INTEGER NOT NULL,
        held_by INTEGER REFERENCES players ON DELETE SET NULL
    );
    CREATE TABLE undone (
        game INTEGER NOT NULL REFERENCES games ON DELETE CASCADE,
        position INTEGER NOT NULL,
        json TEXT NOT NULL,
        PRIMARY KEY (game, position)
    );
    CREATE TABLE deleted (game INTEGER PRIMARY KEY);
    DELETE FROM results
    """,
]
