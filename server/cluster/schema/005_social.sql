-- Chat and mods' messages, and mods' shared values and queues.

-- Unlogged, so that a line of chat waits for no disk, and no private one reaches a WAL archive.
CREATE UNLOGGED TABLE voxeld.messages (
    number bigint PRIMARY KEY,
    kind integer NOT NULL, -- vx_message_kind
    origin text NOT NULL,
    to_server text NOT NULL, -- these two are empty for all
    to_group text NOT NULL,
    author text NOT NULL,
    subject text NOT NULL,
    body text NOT NULL
);

-- The latest number. Its row is locked from numbering to commit, so numbers appear in order. They
-- are microseconds of the clock, so they do not go back after a crash or a restore.
CREATE UNLOGGED TABLE voxeld.message_clock (
    only_row boolean PRIMARY KEY DEFAULT TRUE CHECK (only_row),
    latest bigint NOT NULL
);

CREATE FUNCTION voxeld.message_time() RETURNS bigint LANGUAGE sql AS $$
    SELECT (extract(epoch FROM clock_timestamp()) * 1000000)::bigint
$$;

CREATE FUNCTION voxeld.post_message(kind_ integer, origin_ text, to_server_ text, to_group_ text,
                                    author_ text, subject_ text, body_ text)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    number_ bigint;
BEGIN
    INSERT INTO voxeld.message_clock AS clock (latest) VALUES (voxeld.message_time())
    ON CONFLICT (only_row) DO UPDATE SET latest = greatest(clock.latest + 1, excluded.latest)
    RETURNING latest INTO number_;
    INSERT INTO voxeld.messages
    VALUES (number_, kind_, origin_, to_server_, to_group_, author_, subject_, body_);
    IF to_server_ = '' THEN
        PERFORM voxeld.wake('messages');
    ELSE
        PERFORM voxeld.wake('messages', to_server_);
    END IF;
END $$;

-- Those for one server, with their age. Once there are no more, a row of kind 0 tells how far it
-- has read. Every member calls it for every line, so it keeps one plan, which uses the index even if
-- it was made while the table was small.
CREATE FUNCTION voxeld.read_messages(server_ text, group_ text, after_ bigint, max_age_ms bigint,
                                     most integer)
RETURNS TABLE (number bigint, kind integer, age_ms bigint, origin text, author text, subject text,
               body text)
LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
BEGIN
    RETURN QUERY
    (SELECT m.number, m.kind, greatest(voxeld.message_time() - m.number, 0) / 1000, m.origin,
            m.author, m.subject, m.body
     FROM voxeld.messages m
     WHERE m.number > (SELECT greatest(after_, voxeld.message_time() - max_age_ms * 1000))
       AND m.origin <> server_ AND m.to_server IN ('', server_) AND m.to_group IN ('', group_)
     ORDER BY m.number LIMIT most)
    UNION ALL
    SELECT latest, 0, 0, '', '', '', '' FROM voxeld.message_clock WHERE only_row
    ORDER BY 1, 2 DESC LIMIT most;
END $$;

CREATE FUNCTION voxeld.expire_messages(max_age_ms bigint) RETURNS void LANGUAGE sql AS $$
    DELETE FROM voxeld.messages WHERE number IN (
        SELECT number FROM voxeld.messages
        WHERE number < (SELECT voxeld.message_time() - max_age_ms * 1000)
        LIMIT 20000 FOR UPDATE SKIP LOCKED)
$$;

CREATE SEQUENCE voxeld.queue_places;

CREATE TABLE voxeld.shared (
    mod text COLLATE "C" NOT NULL,
    key text COLLATE "C" NOT NULL,
    place bigint NOT NULL, -- 0 for a value; otherwise this is an entry of the queue `key`
    value text NOT NULL,
    score double precision, -- the value, if it is a number
    expires timestamptz NOT NULL,
    -- The server that is handing the entry to its mod.
    taken_by text REFERENCES voxeld.members ON DELETE SET NULL,
    PRIMARY KEY (mod, key, place)
);
CREATE INDEX ON voxeld.shared (mod, split_part(key, ':', 1), score) WHERE score IS NOT NULL;
CREATE INDEX ON voxeld.shared (expires) WHERE expires < 'infinity';
CREATE INDEX ON voxeld.shared (taken_by) WHERE taken_by IS NOT NULL;

-- A mod's keys are divided into shards. A write first locks the row of its shard, which makes it
-- atomic and keeps the count right, while writes to other shards go on.
CREATE TABLE voxeld.shared_usage (
    mod text COLLATE "C" NOT NULL,
    shard integer NOT NULL,
    bytes bigint NOT NULL DEFAULT 0,
    PRIMARY KEY (mod, shard)
);

CREATE FUNCTION voxeld.shard_of(key text) RETURNS integer LANGUAGE sql IMMUTABLE AS $$
    SELECT get_byte(sha256(convert_to(key, 'UTF8')), 0) & 31
$$;

CREATE FUNCTION voxeld.shared_size(key text, value text) RETURNS bigint LANGUAGE sql IMMUTABLE AS $$
    SELECT coalesce(96 + octet_length(key) + octet_length(value), 0)
$$;

CREATE FUNCTION voxeld.lock_shard(mod_ text, key_ text) RETURNS void LANGUAGE sql AS $$
    INSERT INTO voxeld.shared_usage AS usage (mod, shard) VALUES (mod_, voxeld.shard_of(key_))
    ON CONFLICT (mod, shard) DO UPDATE SET bytes = usage.bytes
$$;

CREATE FUNCTION voxeld.count_shared() RETURNS TRIGGER LANGUAGE plpgsql AS $$
BEGIN
    UPDATE voxeld.shared_usage
    SET bytes = bytes + voxeld.shared_size(new.key, new.value)
                      - voxeld.shared_size(old.key, old.value)
    WHERE mod = coalesce(new.mod, old.mod) AND shard = voxeld.shard_of(coalesce(new.key, old.key));
    RETURN NULL;
END $$;

CREATE TRIGGER count_shared AFTER INSERT OR DELETE OR UPDATE OF value ON voxeld.shared
FOR EACH ROW EXECUTE FUNCTION voxeld.count_shared();

CREATE FUNCTION voxeld.shared_fits(mod_ text, growth bigint, max_bytes bigint)
RETURNS boolean LANGUAGE sql AS $$
    SELECT growth <= 0 OR sum(bytes) + growth <= max_bytes FROM voxeld.shared_usage WHERE mod = mod_
$$;

CREATE FUNCTION voxeld.expiry(ttl_ms bigint) RETURNS timestamptz LANGUAGE sql AS $$
    SELECT CASE WHEN ttl_ms = 0 THEN 'infinity' ELSE now() + ttl_ms * interval '1 ms' END
$$;

-- The rows of every answer. `outcome` is a vx_shared_outcome.
CREATE TYPE voxeld.shared_answer AS (outcome integer, label text, value text);

-- `verb` is set, swap or add. A NULL value deletes. The answer has what the key then holds.
CREATE FUNCTION voxeld.write_shared(verb text, mod_ text, key_ text, value_ text, score_ float8,
                                    expected text, expected_score float8, ttl_ms bigint,
                                    max_bytes bigint)
RETURNS SETOF voxeld.shared_answer LANGUAGE plpgsql SET extra_float_digits = 1 AS $$
DECLARE
    held voxeld.shared;
BEGIN
    PERFORM voxeld.lock_shard(mod_, key_);
    DELETE FROM voxeld.shared WHERE mod = mod_ AND key = key_ AND place = 0 AND expires <= now();
    SELECT * INTO held FROM voxeld.shared WHERE mod = mod_ AND key = key_ AND place = 0;
    IF verb = 'swap' AND NOT coalesce(held.score = expected_score,
                                      held.value IS NOT DISTINCT FROM expected) THEN
        RETURN NEXT (1, ''::text, held.value);
        RETURN;
    END IF;
    IF verb = 'add' THEN
        IF held.value IS NOT NULL AND held.score IS NULL THEN
            RETURN NEXT (2, ''::text, NULL::text);
            RETURN;
        END IF;
        score_ := coalesce(held.score, 0) + score_;
        value_ := score_::text;
    END IF;
    IF NOT voxeld.shared_fits(mod_, voxeld.shared_size(key_, value_) -
                                    voxeld.shared_size(key_, held.value), max_bytes) THEN
        RETURN NEXT (3, ''::text, NULL::text);
        RETURN;
    END IF;
    IF value_ IS NULL THEN
        DELETE FROM voxeld.shared WHERE mod = mod_ AND key = key_ AND place = 0;
    ELSE
        INSERT INTO voxeld.shared VALUES (mod_, key_, 0, value_, score_, voxeld.expiry(ttl_ms))
        ON CONFLICT (mod, key, place) DO UPDATE
        SET value = excluded.value, score = excluded.score, expires = excluded.expires;
    END IF;
    RETURN NEXT (0, ''::text, value_);
END $$;

CREATE FUNCTION voxeld.top_shared(mod_ text, board text, most integer, lowest boolean)
RETURNS SETOF voxeld.shared_answer LANGUAGE plpgsql AS $$
BEGIN
    IF lowest THEN
        RETURN QUERY SELECT 0, key COLLATE "default", value FROM voxeld.shared
        WHERE mod = mod_ AND split_part(key, ':', 1) = board AND key <> board
          AND score IS NOT NULL AND expires > now()
        ORDER BY score, shared.key LIMIT most;
    ELSE
        RETURN QUERY SELECT 0, key COLLATE "default", value FROM voxeld.shared
        WHERE mod = mod_ AND split_part(key, ':', 1) = board AND key <> board
          AND score IS NOT NULL AND expires > now()
        ORDER BY score DESC, shared.key LIMIT most;
    END IF;
END $$;

CREATE FUNCTION voxeld.push_entry(mod_ text, queue text, value_ text, ttl_ms bigint,
                                  max_bytes bigint)
RETURNS SETOF voxeld.shared_answer LANGUAGE plpgsql AS $$
BEGIN
    PERFORM voxeld.lock_shard(mod_, queue);
    IF voxeld.shared_fits(mod_, voxeld.shared_size(queue, value_), max_bytes) THEN
        INSERT INTO voxeld.shared
        VALUES (mod_, queue, nextval('voxeld.queue_places'), value_, NULL, voxeld.expiry(ttl_ms));
    ELSE
        RETURN NEXT (3, ''::text, NULL::text);
    END IF;
END $$;

-- The entry stays, marked, until the server finishes or returns it. No time-out frees it.
CREATE FUNCTION voxeld.take_entry(mod_ text, queue text, server_ text)
RETURNS SETOF voxeld.shared_answer LANGUAGE sql AS $$
    UPDATE voxeld.shared SET taken_by = server_
    WHERE mod = mod_ AND key = queue AND place = (
        SELECT place FROM voxeld.shared
        WHERE mod = mod_ AND key = queue AND place > 0 AND taken_by IS NULL AND expires > now()
        ORDER BY place LIMIT 1 FOR UPDATE SKIP LOCKED)
    RETURNING 0, place::text, value
$$;

-- Only if that server has it: after a restore of the database, the place may be another entry's.
CREATE FUNCTION voxeld.finish_entry(mod_ text, queue text, place_ bigint, server_ text)
RETURNS void LANGUAGE sql AS $$
    SELECT voxeld.lock_shard(mod_, queue);
    DELETE FROM voxeld.shared
    WHERE mod = mod_ AND key = queue AND place = place_ AND taken_by = server_
$$;

-- One shard at a time, so that it holds one lock. True if there may be more.
CREATE FUNCTION voxeld.expire_shared() RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    oldest voxeld.shared;
BEGIN
    SELECT * INTO oldest FROM voxeld.shared WHERE expires < 'infinity' AND expires <= now()
    ORDER BY expires LIMIT 1;
    IF NOT FOUND THEN
        RETURN FALSE;
    END IF;
    PERFORM voxeld.lock_shard(oldest.mod, oldest.key);
    DELETE FROM voxeld.shared WHERE (mod, key, place) IN (
        SELECT mod, key, place FROM (
            SELECT mod, key, place FROM voxeld.shared
            WHERE expires < 'infinity' AND expires <= now() ORDER BY expires LIMIT 2000) due
        WHERE mod = oldest.mod AND voxeld.shard_of(key) = voxeld.shard_of(oldest.key) LIMIT 200);
    RETURN TRUE;
END $$;
