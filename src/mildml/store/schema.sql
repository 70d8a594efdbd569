-- Format 1. A person is identified by name, which is unique in a project.

CREATE TABLE setting (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE photo (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    path TEXT NOT NULL,                  -- relative to the photo folder, with /
    missing INTEGER NOT NULL DEFAULT 0,  -- not seen by the last run, but kept: drives get unplugged
    size INTEGER NOT NULL,
    modified INTEGER NOT NULL,
    digest TEXT NOT NULL,                -- of the file's bytes
    fingerprint TEXT NOT NULL,           -- of its pixels
    width INTEGER NOT NULL,              -- upright
    height INTEGER NOT NULL,
    features TEXT NOT NULL,              -- what described its faces
    sources TEXT NOT NULL DEFAULT '',    -- changes when a sidecar or its catalogue row does
    caption TEXT NOT NULL DEFAULT '',
    period TEXT,                         -- when it was taken: earliest/latest, as ISO dates
    catalogue_id TEXT NOT NULL DEFAULT '',
    ordered INTEGER,                     -- its names are in mention order; NULL if not known
    problems TEXT NOT NULL DEFAULT '[]',
    written TEXT,                        -- JSON: all that export ever wrote, names as digests
    stale INTEGER NOT NULL DEFAULT 1,    -- counts changes since its faces were last named
    revision INTEGER NOT NULL DEFAULT 0  -- counts all changes
);
CREATE TRIGGER photo_revised AFTER UPDATE OF stale ON photo WHEN new.stale > old.stale
BEGIN UPDATE photo SET revision = revision + 1 WHERE id = new.id; END;
CREATE UNIQUE INDEX photo_path ON photo (path) WHERE NOT missing;
CREATE INDEX photo_missing ON photo (fingerprint) WHERE missing;
CREATE INDEX photo_stale ON photo (stale) WHERE stale;

-- A name that a photo's caption, catalogue row or keywords give.
CREATE TABLE mention (
    photo_id INTEGER NOT NULL REFERENCES photo ON DELETE CASCADE,
    rank INTEGER NOT NULL,
    name TEXT NOT NULL,
    weight REAL NOT NULL,                -- the probability that it is a person's name
    position TEXT,                       -- JSON
    spans TEXT NOT NULL,                 -- JSON: [start, end] pairs in photo.caption
    person TEXT,
    PRIMARY KEY (photo_id, rank)
) WITHOUT ROWID;
CREATE INDEX mention_person ON mention (person);
CREATE INDEX mention_name ON mention (name, person);

CREATE TABLE face (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    photo_id INTEGER NOT NULL REFERENCES photo ON DELETE CASCADE,
    x REAL NOT NULL,
    y REAL NOT NULL,
    width REAL NOT NULL,
    height REAL NOT NULL,
    score REAL NOT NULL DEFAULT 0,
    landmarks BLOB,
    imported TEXT,                       -- the name in the photo's own region
    lost INTEGER NOT NULL DEFAULT 0,     -- edited out of the photo; kept for its decision

    -- The user's decision.
    drawn INTEGER NOT NULL DEFAULT 0,
    verdict TEXT CHECK (verdict IN ('person', 'nobody', 'not_a_face', 'forgotten')),
    answer TEXT CHECK ((answer IS NOT NULL) = (verdict IS 'person')),
    rejected TEXT NOT NULL DEFAULT '[]', -- JSON: people whom it does not show

    -- The result.
    person TEXT,
    caption_name TEXT,
    confidence REAL NOT NULL DEFAULT 0,
    status TEXT NOT NULL DEFAULT 'unknown',
    candidates TEXT NOT NULL DEFAULT '[]',  -- JSON: [person, probability] pairs, best first
    unknown_group INTEGER,

    active INTEGER GENERATED ALWAYS AS (
        NOT lost AND verdict IS NOT 'not_a_face' AND verdict IS NOT 'forgotten'
    ) STORED
);
CREATE INDEX face_photo ON face (photo_id);
CREATE INDEX face_person ON face (person, status, confidence, active, photo_id);
CREATE INDEX face_group ON face (unknown_group) WHERE unknown_group IS NOT NULL;
CREATE INDEX face_decided ON face (photo_id) WHERE verdict IS NOT NULL OR rejected != '[]';

CREATE VIEW shown_face AS
SELECT face.*, photo.path FROM face JOIN photo ON photo.id = face.photo_id
WHERE face.active AND NOT photo.missing;

-- Little-endian float32: a face as described, and as seen through the metric.
CREATE TABLE vector (
    face_id INTEGER PRIMARY KEY REFERENCES face ON DELETE CASCADE,
    vector BLOB NOT NULL
);
CREATE TABLE point (
    face_id INTEGER PRIMARY KEY REFERENCES face ON DELETE CASCADE,
    point BLOB NOT NULL
);
CREATE TABLE metric (rank INTEGER NOT NULL, components BLOB NOT NULL);

CREATE TABLE thumbnail (
    face_id INTEGER PRIMARY KEY REFERENCES face ON DELETE CASCADE,
    jpeg BLOB NOT NULL
);

-- Proposed merges that the user declined.
CREATE TABLE kept_apart (first TEXT, second TEXT, PRIMARY KEY (first, second)) WITHOUT ROWID;

-- Named faces drawn at random, and whether the user found their names right.
CREATE TABLE spot_check (
    face_id INTEGER PRIMARY KEY REFERENCES face ON DELETE CASCADE,
    is_right INTEGER NOT NULL
);

CREATE TABLE roster (
    name TEXT NOT NULL,
    aliases TEXT NOT NULL,               -- JSON
    born TEXT,
    died TEXT,
    ids TEXT NOT NULL                    -- JSON: authority to id
);

-- The user's renames and merges.
CREATE TABLE alias (alias TEXT PRIMARY KEY, person TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE proposal (first TEXT NOT NULL, second TEXT NOT NULL, probability REAL NOT NULL);

-- Digests of forgotten spellings: for one photo where others share the spelling, else for all.
CREATE TABLE forgotten (digest TEXT NOT NULL, photo_id INTEGER REFERENCES photo ON DELETE CASCADE);
CREATE INDEX forgotten_photo ON forgotten (photo_id, digest);
