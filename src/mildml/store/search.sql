-- The full-text index, which is only a cache. Its words are folded in Python, as names are, so the
-- triggers merely note what has changed, and `search.py` catches up before it searches.

CREATE VIRTUAL TABLE photo_words USING fts5(words, tokenize = ascii, detail = none);
CREATE VIRTUAL TABLE person_words USING fts5(words, tokenize = ascii, detail = none);

CREATE TABLE unindexed_photo (id INTEGER PRIMARY KEY);
CREATE TABLE unindexed_person (id INTEGER PRIMARY KEY);
INSERT INTO unindexed_photo SELECT id FROM photo;
INSERT INTO unindexed_person SELECT id FROM person;

CREATE VIEW unindexed (photo_id, person_id) AS SELECT NULL, NULL WHERE 0;
CREATE TRIGGER note_unindexed INSTEAD OF INSERT ON unindexed BEGIN
    INSERT INTO unindexed_photo SELECT new.photo_id WHERE new.photo_id ON CONFLICT DO NOTHING;
    INSERT INTO unindexed_person SELECT new.person_id WHERE new.person_id ON CONFLICT DO NOTHING;
END;

CREATE TRIGGER index_new_photo AFTER INSERT ON photo
BEGIN INSERT INTO unindexed VALUES (new.id, NULL); END;
CREATE TRIGGER index_changed_photo AFTER UPDATE OF path, caption, catalogue_id ON photo
BEGIN INSERT INTO unindexed VALUES (new.id, NULL); END;
CREATE TRIGGER index_gone_photo AFTER DELETE ON photo
BEGIN DELETE FROM photo_words WHERE rowid = old.id; END;

CREATE TRIGGER index_new_mention AFTER INSERT ON mention
BEGIN INSERT INTO unindexed VALUES (new.photo_id, new.person_id); END;
CREATE TRIGGER index_changed_mention AFTER UPDATE OF person_id ON mention
WHEN new.person_id IS NOT old.person_id
BEGIN INSERT INTO unindexed VALUES (NULL, old.person_id), (NULL, new.person_id); END;
CREATE TRIGGER index_gone_mention AFTER DELETE ON mention
BEGIN INSERT INTO unindexed VALUES (old.photo_id, old.person_id); END;

CREATE TRIGGER index_new_person AFTER INSERT ON person
BEGIN INSERT INTO unindexed VALUES (NULL, new.id), (NULL, new.merged_into); END;
CREATE TRIGGER index_changed_person AFTER UPDATE ON person
WHEN (new.label, new.entry, new.merged_into) IS NOT (old.label, old.entry, old.merged_into)
BEGIN
    INSERT INTO unindexed VALUES (NULL, new.id), (NULL, old.merged_into), (NULL, new.merged_into);
END;
CREATE TRIGGER index_gone_person AFTER DELETE ON person
BEGIN INSERT INTO unindexed VALUES (NULL, old.id), (NULL, old.merged_into); END;

CREATE TRIGGER index_undone_rename AFTER DELETE ON decision WHEN old.kind = 'rename'
BEGIN
    INSERT INTO unindexed SELECT NULL, coalesce(merged_into, id) FROM person WHERE id = old.person_id;
END;
CREATE TRIGGER index_new_entry AFTER INSERT ON roster
BEGIN INSERT INTO unindexed SELECT NULL, id FROM person WHERE entry = new.entry; END;
