-- Format 2. It holds what was read from the photos, the log of decisions, and the results.
-- The results follow from the other two, and nothing follows from the results.

CREATE TABLE setting (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

-- One row. Whatever results depend on moves `now` on when it changes.
CREATE TABLE clock (
    now INTEGER NOT NULL,
    named INTEGER NOT NULL,              -- the moment that the last whole naming saw
    namings INTEGER NOT NULL             -- how often results were stored, whole or in part
);
INSERT INTO clock VALUES (0, 0, 0);

-- What was read ----------------------------------------------------------------------------------

CREATE TABLE photo (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    path TEXT NOT NULL,                  -- relative to the photo folder, with /
    missing INTEGER NOT NULL DEFAULT 0,  -- not seen by the last run, but kept: drives get unplugged
    size INTEGER NOT NULL,
    modified INTEGER NOT NULL,
    digest TEXT NOT NULL,                -- of the file's bytes
    fingerprint TEXT NOT NULL,           -- of its pixels
    sketch BLOB,                         -- 8 by 8 grey levels, which tell a turned photo from another
    width INTEGER NOT NULL,              -- upright, after `turn`
    height INTEGER NOT NULL,
    turn INTEGER,                        -- degrees clockwise beyond its orientation; NULL: not sought
    back TEXT,                           -- the path of the scan of its back
    features TEXT NOT NULL,              -- what described its faces
    sources TEXT NOT NULL DEFAULT '',    -- changes when a sidecar or its catalogue row does
    rules INTEGER NOT NULL DEFAULT 0,    -- the version of the caption rules that read it
    caption TEXT NOT NULL DEFAULT '',
    period TEXT,                         -- when it was taken: earliest/latest, as ISO dates
    catalogue_id TEXT NOT NULL DEFAULT '',
    ordered INTEGER,                     -- its names are in mention order; NULL if not known
    problems TEXT NOT NULL DEFAULT '[]',
    written TEXT,                        -- JSON: all that export ever wrote, names as digests
    changed INTEGER NOT NULL DEFAULT 0,  -- the clock when it, or a decision about it, last changed
    stale INTEGER NOT NULL DEFAULT 0     -- its results have not seen that change
);
CREATE UNIQUE INDEX photo_path ON photo (path) WHERE NOT missing;
CREATE INDEX photo_missing ON photo (fingerprint) WHERE missing;
CREATE INDEX photo_changed ON photo (changed);
CREATE INDEX photo_stale ON photo (stale) WHERE stale;

-- What export wrote for photos that are gone, which may still be in a sidecar or a copy.
CREATE TABLE removed_written (written TEXT NOT NULL);
CREATE TRIGGER photo_removed AFTER DELETE ON photo WHEN old.written IS NOT NULL
BEGIN INSERT INTO removed_written VALUES (old.written); END;

CREATE TABLE mention (
    photo_id INTEGER NOT NULL REFERENCES photo ON DELETE CASCADE,
    rank INTEGER NOT NULL,
    name TEXT NOT NULL,                  -- a forgotten one is a stand-in that starts with █
    certainty REAL NOT NULL,             -- the probability that it is a person's name
    position TEXT,                       -- JSON
    spans TEXT NOT NULL,                 -- JSON: [start, end] pairs in photo.caption
    source TEXT NOT NULL,
    person_id INTEGER REFERENCES person ON DELETE SET NULL,  -- a result
    PRIMARY KEY (photo_id, rank)
) WITHOUT ROWID;
CREATE INDEX mention_person ON mention (person_id);
CREATE INDEX mention_name ON mention (name, person_id);

CREATE TABLE face (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    photo_id INTEGER NOT NULL REFERENCES photo ON DELETE CASCADE,
    x REAL NOT NULL,
    y REAL NOT NULL,
    width REAL NOT NULL,
    height REAL NOT NULL,
    found TEXT,                          -- JSON: the detector's box, while the user's is in force
    score REAL NOT NULL DEFAULT 0,
    landmarks BLOB,
    imported TEXT,                       -- the name in the photo's own region
    hint TEXT,                           -- the name in a region that is in doubt
    lost INTEGER NOT NULL DEFAULT 0,     -- edited out of the photo; kept for its answers

    -- What its answers in the log add up to. Only 'forgotten' has no answer behind it.
    said INTEGER NOT NULL DEFAULT 0,     -- the latest decision about it, or 0
    drawn INTEGER NOT NULL DEFAULT 0,
    verdict TEXT CHECK (verdict IN ('person', 'nobody', 'not_a_face', 'forgotten')),
    rejected TEXT NOT NULL DEFAULT '[]', -- JSON: ids of people whom it does not show

    -- The result. With the verdict 'person', it is the person whom the user confirmed.
    person_id INTEGER REFERENCES person ON DELETE SET NULL,
    caption_name TEXT,
    confidence REAL NOT NULL DEFAULT 0,
    status TEXT NOT NULL DEFAULT 'unknown',
    candidates TEXT NOT NULL DEFAULT '[]',  -- JSON: [person id, probability] pairs, best first
    unknown_group INTEGER,

    active INTEGER GENERATED ALWAYS AS (
        NOT lost AND verdict IS NOT 'not_a_face' AND verdict IS NOT 'forgotten'
    ) STORED
);
CREATE INDEX face_photo ON face (photo_id);
CREATE INDEX face_person ON face (person_id, status, confidence, active, photo_id);
CREATE INDEX face_group ON face (unknown_group) WHERE unknown_group IS NOT NULL;
CREATE INDEX face_decided ON face (photo_id) WHERE said;
CREATE INDEX face_forgotten ON face (photo_id) WHERE verdict = 'forgotten';

CREATE VIEW shown_face AS
SELECT face.*, photo.path FROM face JOIN photo ON photo.id = face.photo_id
WHERE face.active AND NOT photo.missing;

-- Little-endian float32.
CREATE TABLE vector (
    face_id INTEGER PRIMARY KEY REFERENCES face ON DELETE CASCADE,
    vector BLOB NOT NULL
);

CREATE TABLE thumbnail (
    face_id INTEGER PRIMARY KEY REFERENCES face ON DELETE CASCADE,
    jpeg BLOB NOT NULL
);

CREATE TABLE roster (
    entry INTEGER PRIMARY KEY,           -- its place, from 0
    name TEXT NOT NULL,
    aliases TEXT NOT NULL,               -- JSON
    born TEXT,
    died TEXT,
    ids TEXT NOT NULL                    -- JSON: authority to id
);

-- The log ----------------------------------------------------------------------------------------

-- Undoing a decision deletes its row. Its number is never used again.
CREATE TABLE decision (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    made TEXT,                           -- ISO time in UTC; NULL if it is not known
    kind TEXT NOT NULL CHECK (kind IN (
        'answer', 'rename', 'accept', 'merge', 'split', 'apart', 'together', 'forget'
    )),
    person_id INTEGER REFERENCES person,
    other_id INTEGER REFERENCES person,  -- merged into, split off, or kept apart from
    name TEXT,                           -- the label that was given or accepted
    number INTEGER,
    faces TEXT NOT NULL                  -- JSON: ids of the faces that are kept together
);
CREATE INDEX decision_kind ON decision (kind);
CREATE INDEX decision_person ON decision (person_id) WHERE person_id IS NOT NULL;
CREATE INDEX decision_other ON decision (other_id) WHERE other_id IS NOT NULL;

-- What a decision says about a face. Of two that disagree, the later one holds.
CREATE TABLE answer (
    decision_id INTEGER NOT NULL REFERENCES decision ON DELETE CASCADE,
    face_id INTEGER NOT NULL REFERENCES face ON DELETE CASCADE,
    action TEXT NOT NULL CHECK (action IN (
        'confirm', 'reject', 'nobody', 'not_a_face', 'clear', 'draw', 'move'
    )),
    person_id INTEGER REFERENCES person, -- confirmed or rejected
    box TEXT                             -- JSON: as drawn or moved
);
CREATE INDEX answer_decision ON answer (decision_id);
CREATE INDEX answer_face ON answer (face_id);
CREATE INDEX answer_person ON answer (person_id);

-- A decision's word that a person's face cannot be seen in a photo, or that it can after all.
CREATE TABLE hiding (
    decision_id INTEGER NOT NULL REFERENCES decision ON DELETE CASCADE,
    photo_id INTEGER NOT NULL REFERENCES photo ON DELETE CASCADE,
    person_id INTEGER NOT NULL REFERENCES person,
    hidden INTEGER NOT NULL
);
CREATE INDEX hiding_decision ON hiding (decision_id);
CREATE INDEX hiding_photo ON hiding (photo_id);
CREATE INDEX hiding_person ON hiding (person_id);

-- Whom a decision means by an id: what they were when it was made. It confirms nothing.
CREATE TABLE pin (
    person_id INTEGER NOT NULL REFERENCES person,
    decision_id INTEGER NOT NULL REFERENCES decision ON DELETE CASCADE,
    name TEXT NOT NULL,                  -- their label, renames aside
    number INTEGER,
    entry TEXT,                          -- JSON: the name, birth and ids of their roster entry
    spellings TEXT NOT NULL,             -- JSON: the names that their mentions had
    faces TEXT NOT NULL,                 -- JSON: ids of some faces that they held
    PRIMARY KEY (person_id, decision_id)
) WITHOUT ROWID;
CREATE INDEX pin_decision ON pin (decision_id);

-- Digests of forgotten spellings, for all photos or for one. A row for one photo comes first.
CREATE TABLE forgotten (
    digest TEXT NOT NULL,
    photo_id INTEGER REFERENCES photo ON DELETE CASCADE,
    stand_in TEXT                        -- NULL: in this photo the spelling is somebody else's
);
CREATE INDEX forgotten_photo ON forgotten (photo_id, digest);

-- Named faces drawn at random, with the person whom each was named as; NULL if that is not known.
CREATE TABLE spot_check (
    face_id INTEGER PRIMARY KEY REFERENCES face ON DELETE CASCADE,
    person_id INTEGER REFERENCES person ON DELETE SET NULL
);

-- The results ------------------------------------------------------------------------------------

CREATE TABLE person (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    number INTEGER,                      -- tells namesakes apart: the 2 in "Name (2)"
    key TEXT NOT NULL,                   -- name_key(name)
    accepted INTEGER NOT NULL DEFAULT 0, -- the user typed or accepted this very label
    entry INTEGER REFERENCES roster ON DELETE SET NULL,
    merged_into INTEGER REFERENCES person ON DELETE SET NULL,  -- then only the log refers to them
    label TEXT GENERATED ALWAYS AS (name || coalesce(' (' || number || ')', '')) STORED
);
CREATE INDEX person_key ON person (key);
CREATE INDEX person_entry ON person (entry) WHERE entry IS NOT NULL;
CREATE INDEX person_merged ON person (merged_into) WHERE merged_into IS NOT NULL;

-- Every name that a person goes by or went by, with repeats.
CREATE VIEW spelling (name, person_id) AS
SELECT label, coalesce(merged_into, id) FROM person
UNION ALL SELECT DISTINCT name, person_id FROM mention WHERE person_id IS NOT NULL
UNION ALL SELECT DISTINCT pin.name, coalesce(merged_into, person.id)
    FROM decision JOIN pin ON decision_id = decision.id JOIN person ON person.id = pin.person_id
    WHERE kind = 'rename'
UNION ALL SELECT decision.name, coalesce(merged_into, person.id)
    FROM decision JOIN person ON person.id = person_id WHERE kind = 'rename'
UNION ALL SELECT alias.value, coalesce(merged_into, person.id)
    FROM person JOIN roster USING (entry), json_each(aliases) AS alias;

-- The people who are hidden in each photo, by the last word of the log.
CREATE VIEW hidden_person (photo_id, person_id) AS
SELECT photo_id, person_id FROM (
    SELECT photo_id, coalesce(merged_into, id) AS person_id, hidden, max(decision_id)
    FROM hiding JOIN person ON id = hiding.person_id GROUP BY 1, 2
) WHERE hidden;

CREATE TABLE proposed_merge (
    person_id INTEGER NOT NULL REFERENCES person ON DELETE CASCADE,
    into_id INTEGER NOT NULL REFERENCES person ON DELETE CASCADE,
    probability REAL NOT NULL
);
CREATE INDEX proposed_merge_person ON proposed_merge (person_id);
CREATE INDEX proposed_merge_into ON proposed_merge (into_id);

CREATE TABLE proposed_split (
    person_id INTEGER NOT NULL REFERENCES person ON DELETE CASCADE,
    faces TEXT NOT NULL,                 -- JSON: ids of the faces that may be a namesake's
    probability REAL NOT NULL
);

-- The metric, and each face's vector as seen through it. An empty point is the vector itself.
CREATE TABLE metric (rank INTEGER NOT NULL, components BLOB NOT NULL);
CREATE TABLE point (
    face_id INTEGER PRIMARY KEY REFERENCES face ON DELETE CASCADE,
    point BLOB NOT NULL
);
