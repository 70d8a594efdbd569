-- From the tables of format 1, renamed to old_*, into the present ones. The people are there already.

INSERT INTO setting SELECT * FROM old_setting WHERE key NOT IN ('habits', 'changes');

INSERT INTO photo (
    id, path, missing, size, modified, digest, fingerprint, width, height, features, sources,
    caption, period, catalogue_id, ordered, problems, written, changed, stale
) SELECT
    id, path, missing, size, modified, digest, fingerprint, width, height, features, sources,
    caption, period, catalogue_id, ordered, problems, written, stale > 0, stale > 0
FROM old_photo;
UPDATE clock SET now = (SELECT coalesce(max(changed), 0) FROM photo);

-- The source is a guess until the next run reads the captions again.
INSERT INTO mention SELECT
    photo_id, rank, name, weight, position, spans,
    iif(spans != '[]', 'caption', iif(
        EXISTS (SELECT 1 FROM setting WHERE key = 'catalogue' AND value != 'null'),
        'people column', 'people tag'
    )),
    (SELECT id FROM old_person WHERE label = old_mention.person)
FROM old_mention;

INSERT INTO face (
    id, photo_id, x, y, width, height, score, landmarks, imported, lost, drawn, verdict, rejected,
    person_id, caption_name, confidence, status, candidates, unknown_group
) SELECT
    id, photo_id, x, y, width, height, score, landmarks, imported, lost, drawn, verdict,
    (SELECT json_group_array(old_person.id) FROM json_each(rejected)
        JOIN old_person ON label = value),
    (SELECT id FROM old_person WHERE label = coalesce(answer, old_face.person)),
    caption_name, confidence, status,
    (SELECT json_group_array(json_array(old_person.id, json_extract(value, '$[1]')))
        FROM json_each(candidates) CROSS JOIN old_person ON label = json_extract(value, '$[0]')),
    unknown_group
FROM old_face;

-- Ids of deleted photos and faces are not used again.
DELETE FROM sqlite_sequence WHERE name IN ('photo', 'face');
UPDATE sqlite_sequence SET name = substr(name, 5) WHERE name IN ('old_photo', 'old_face');

INSERT INTO roster SELECT row_number() OVER (ORDER BY rowid) - 1, * FROM old_roster;

INSERT INTO forgotten SELECT digest, photo_id, '█' || substr(digest, 1, 8) FROM old_forgotten;

INSERT INTO spot_check SELECT face_id, iif(is_right, person_id, NULL)
FROM old_spot_check JOIN face ON id = face_id;

INSERT INTO proposed_merge SELECT one.id, other.id, probability FROM old_proposal
JOIN old_person AS one ON one.label = first JOIN old_person AS other ON other.label = second
WHERE NOT EXISTS (
    SELECT 1 FROM old_kept_apart AS apart WHERE apart.first IN (one.label, other.label)
    AND apart.second IN (one.label, other.label)
);
