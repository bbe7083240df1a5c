-- Shared accounts: records of several kinds, of which each member keeps a copy. Of two versions of
-- a record the one with the greater stamp counts, in whatever order they arrive.

CREATE TABLE voxeld.account_records (
    id text COLLATE "C" NOT NULL, -- that of a player's record begins with the key in hexadecimal
    kind text COLLATE "C" NOT NULL,
    stamp bigint NOT NULL,
    until_ms bigint NOT NULL, -- 0 if it has no end
    value bytea NOT NULL,     -- empty once it is removed, so that no older version can return
    change bigint NOT NULL UNIQUE,
    PRIMARY KEY (id, kind)
);
-- A name's value is its owner's key and then its spelling.
CREATE INDEX ON voxeld.account_records (substring(value FOR 32)) WHERE kind = 'name';
CREATE INDEX ON voxeld.account_records (until_ms) WHERE kind IN ('audit', 'kick') AND until_ms > 0;

-- One row. Every writer locks it, so changes are numbered in the order of their commits.
CREATE TABLE voxeld.account_state (
    cluster_id bigint NOT NULL,
    last_change bigint NOT NULL DEFAULT 0,
    last_stamp bigint NOT NULL DEFAULT 0,
    joiner bytea, -- the key of the server that is bringing its accounts
    joiner_seen timestamptz
);
INSERT INTO voxeld.account_state (cluster_id) VALUES (1 + floor(random() * 2 ^ 52));

-- The change numbers that were given out. They follow the clock in microseconds, so a restored
-- database does not give one out again, and a member that has read a lost one finds it missing.
CREATE TABLE voxeld.account_changes (first bigint PRIMARY KEY, last bigint NOT NULL);

-- The keys of the servers that have brought their accounts.
CREATE TABLE voxeld.account_servers (key bytea PRIMARY KEY);

CREATE TYPE voxeld.account_record AS (
    kind text, id text, stamp bigint, until_ms bigint, value bytea);

CREATE FUNCTION voxeld.account_clock_ms() RETURNS bigint LANGUAGE sql AS $$
    SELECT (extract(epoch FROM clock_timestamp()) * 1000)::bigint
$$;

-- Each line is "KIND ID STAMP UNTIL HEX".
CREATE FUNCTION voxeld.parse_records(lines text) RETURNS voxeld.account_record[]
LANGUAGE sql IMMUTABLE AS $$
    SELECT ARRAY(
        SELECT (f[1], f[2], f[3]::bigint, f[4]::bigint, decode(f[5], 'hex'))::voxeld.account_record
        FROM unnest(string_to_array(lines, chr(10))) AS line, string_to_array(line, ' ') AS f
        WHERE line <> '')
$$;

-- The stamp 0 is for what a server brings: it is taken unless the cluster's record lasts as long.
-- Returns the latest change.
CREATE FUNCTION voxeld.put_records(offered voxeld.account_record[]) RETURNS bigint
LANGUAGE plpgsql AS $$
DECLARE
    state voxeld.account_state;
    now_ms bigint := voxeld.account_clock_ms();
    base bigint;
    newest bigint;
    highest bigint;
BEGIN
    SELECT * INTO state FROM voxeld.account_state FOR UPDATE;
    base := greatest(state.last_change, now_ms * 1000);
    WITH written AS (
        INSERT INTO voxeld.account_records AS r (id, kind, stamp, until_ms, value, change)
        SELECT DISTINCT ON (o.id, o.kind) o.id, o.kind,
               CASE o.stamp WHEN 0 THEN greatest(now_ms, known.stamp + 1) ELSE o.stamp END,
               o.until_ms, o.value, base + o.ordinality
        FROM unnest(offered) WITH ORDINALITY AS o
        LEFT JOIN LATERAL (SELECT * FROM voxeld.account_records k
                           WHERE k.id = o.id AND k.kind = o.kind LIMIT 1) known ON true
        WHERE known.id IS NULL OR CASE o.stamp
            WHEN 0 THEN known.value = '' OR
                        known.until_ms > 0 AND (o.until_ms = 0 OR o.until_ms > known.until_ms)
            ELSE o.stamp > known.stamp END
        ORDER BY o.id, o.kind, o.stamp DESC
        ON CONFLICT (id, kind) DO UPDATE
        SET stamp = excluded.stamp, until_ms = excluded.until_ms, value = excluded.value,
            change = excluded.change
        RETURNING r.change, r.stamp)
    SELECT max(change), max(stamp) INTO newest, highest FROM written;
    IF newest IS NULL THEN
        RETURN state.last_change;
    END IF;
    UPDATE voxeld.account_state
    SET last_change = newest, last_stamp = greatest(last_stamp, highest);
    DELETE FROM voxeld.account_changes WHERE first IN (
        SELECT first FROM voxeld.account_changes
        WHERE first < (now_ms - 90 * 86400000::bigint) * 1000 ORDER BY first LIMIT 100);
    INSERT INTO voxeld.account_changes VALUES (base + 1, newest);
    DELETE FROM voxeld.account_records WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM voxeld.account_records
        WHERE kind IN ('audit', 'kick') AND until_ms > 0 AND until_ms < now_ms
        ORDER BY until_ms LIMIT 100));
    PERFORM voxeld.wake('accounts');
    RETURN newest;
END $$;

-- False, and nothing is written, if the records are another cluster's.
CREATE FUNCTION voxeld.offer_records(of_cluster bigint, server bytea, lines text) RETURNS boolean
LANGUAGE plpgsql AS $$
BEGIN
    IF of_cluster <> (SELECT cluster_id FROM voxeld.account_state) THEN
        RETURN false;
    END IF;
    UPDATE voxeld.account_state SET joiner_seen = now() WHERE joiner = server;
    PERFORM voxeld.put_records(voxeld.parse_records(lines));
    RETURN true;
END $$;

-- One change, made by a server whose version had the stamp `seen`. It cannot shorten or lift a ban
-- or mute that the server had not heard of: that one is written again, as the newest.
CREATE FUNCTION voxeld.change_record(of_cluster bigint, seen bigint, line text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    changed voxeld.account_record := (voxeld.parse_records(line))[1];
    unseen voxeld.account_records;
BEGIN
    PERFORM FROM voxeld.account_state WHERE cluster_id = of_cluster FOR UPDATE;
    IF NOT FOUND THEN
        RETURN;
    END IF;
    SELECT * INTO unseen FROM voxeld.account_records
    WHERE id = changed.id AND kind = changed.kind AND kind IN ('ban', 'mute') AND value <> ''
      AND stamp > seen
      AND (changed.value = '' OR changed.until_ms > 0 AND (until_ms = 0 OR until_ms > changed.until_ms));
    IF FOUND THEN
        changed := (changed.kind, changed.id, greatest(changed.stamp, unseen.stamp) + 1,
                    unseen.until_ms, unseen.value);
    END IF;
    PERFORM voxeld.put_records(ARRAY[changed]);
END $$;

-- The first row has the cluster's id as `stamp` and the latest change, and its `kind` is "lost" if
-- the change `after` was never made here. The records follow.
CREATE FUNCTION voxeld.read_records(after bigint, most integer)
RETURNS TABLE (kind text, id text, stamp bigint, until_ms bigint, value bytea, change bigint)
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN QUERY
    SELECT CASE WHEN after = 0 OR coalesce(
               (SELECT c.last >= after FROM voxeld.account_changes c WHERE c.first <= after
                ORDER BY c.first DESC LIMIT 1),
               after < s.last_change - 90 * 86400000000::bigint)
           THEN 'known' ELSE 'lost' END,
           ''::text, s.cluster_id, 0::bigint, ''::bytea, s.last_change
    FROM voxeld.account_state s;
    RETURN QUERY
    SELECT r.kind COLLATE "default", r.id COLLATE "default", r.stamp, r.until_ms, r.value, r.change
    FROM voxeld.account_records r
    WHERE r.change > after AND (r.kind <> 'kick' OR r.until_ms > voxeld.account_clock_ms())
    ORDER BY r.change LIMIT most;
END $$;

-- Joining. Servers that have accounts take turns, so that each is compared with all before it.

CREATE FUNCTION voxeld.begin_join(server bytea, has_accounts boolean)
RETURNS TABLE (has_turn boolean, id bigint, stamp bigint, is_first boolean, was_member boolean)
LANGUAGE plpgsql AS $$
BEGIN
    UPDATE voxeld.account_state SET joiner = server, joiner_seen = now()
    WHERE has_accounts AND (joiner IS NULL OR joiner = server OR
                            joiner_seen < now() - interval '30 seconds');
    RETURN QUERY
    SELECT NOT has_accounts OR s.joiner = server, s.cluster_id,
           greatest(voxeld.account_clock_ms(), s.last_stamp + 1),
           NOT EXISTS (SELECT FROM voxeld.account_records WHERE kind IN ('name', 'role')),
           EXISTS (SELECT FROM voxeld.account_servers WHERE key = server)
    FROM voxeld.account_state s;
END $$;

-- A built-in role that has no record here is in use all the same, as it was shipped.
CREATE FUNCTION voxeld.find_clashes(server bytea, lines text)
RETURNS TABLE (kind text, id text, ours bytea, theirs bytea) LANGUAGE sql AS $$
    UPDATE voxeld.account_state SET joiner_seen = now() WHERE joiner = server;
    SELECT o.kind, o.id, substring(o.value FOR 32), coalesce(substring(r.value FOR 32), '')
    FROM unnest(voxeld.parse_records(lines)) o
    LEFT JOIN LATERAL (SELECT k.value FROM voxeld.account_records k
                       WHERE k.id = o.id AND k.kind = o.kind AND k.value <> '' LIMIT 1) r ON true
    WHERE CASE o.kind
        WHEN 'name' THEN substring(r.value FOR 32) <> substring(o.value FOR 32)
        ELSE coalesce(r.value <> o.value, o.id IN ('player', 'builder', 'moderator')) END;
$$;

CREATE FUNCTION voxeld.end_join(server bytea, joined boolean) RETURNS void LANGUAGE sql AS $$
    UPDATE voxeld.account_state SET joiner = NULL WHERE joiner = server;
    INSERT INTO voxeld.account_servers SELECT server WHERE joined ON CONFLICT DO NOTHING;
$$;

-- Logins.

-- Gives the player the name, and uses up the invite unless that is empty: both or neither. It can
-- be repeated. A claim's stamp is negative, so that after a restore the earliest claim wins.
CREATE FUNCTION voxeld.admit(player bytea, spelling text, most_names integer, invite text,
                             pass bytea)
RETURNS TABLE (verdict text, latest bigint) LANGUAGE plpgsql AS $$
DECLARE
    state voxeld.account_state;
    folded text := lower(spelling COLLATE "C");
    owner bytea;
    now_ms bigint := voxeld.account_clock_ms();
    next_stamp bigint;
    records voxeld.account_record[] := '{}';
BEGIN
    SELECT * INTO state FROM voxeld.account_state FOR UPDATE;
    next_stamp := greatest(now_ms, state.last_stamp + 1);
    SELECT substring(value FOR 32) INTO owner FROM voxeld.account_records
    WHERE id = folded AND kind = 'name';
    verdict := 'admitted';
    IF owner <> player THEN
        verdict := 'name_taken';
    ELSIF owner IS NULL AND most_names <= (SELECT count(*) FROM voxeld.account_records
                                           WHERE kind = 'name' AND substring(value FOR 32) = player)
    THEN
        verdict := 'too_many_names';
    ELSIF invite <> '' AND NOT EXISTS (
        SELECT FROM voxeld.account_records
        WHERE id = encode(player, 'hex') AND kind = 'allow' AND value <> '' AND until_ms = 0)
    THEN
        verdict := CASE WHEN EXISTS (SELECT FROM voxeld.account_records
                                     WHERE id = invite AND kind = 'invite' AND value <> '')
                   THEN 'invited' ELSE 'invite_used' END;
        records := ARRAY[('invite', invite, next_stamp, 0, '')::voxeld.account_record,
                         ('allow', encode(player, 'hex'), next_stamp, 0,
                          pass)::voxeld.account_record];
    END IF;
    IF owner IS NULL THEN
        records := records || ('name', folded, -now_ms, 0,
                               player || convert_to(spelling, 'UTF8'))::voxeld.account_record;
    END IF;
    latest := CASE WHEN verdict IN ('admitted', 'invited') THEN voxeld.put_records(records)
              ELSE state.last_change END;
    RETURN NEXT;
END $$;

-- The same verdicts for a server that has not joined yet. It changes nothing.
CREATE FUNCTION voxeld.screen(player bytea, spelling text)
RETURNS TABLE (verdict text, latest bigint) LANGUAGE sql AS $$
    SELECT CASE
        WHEN EXISTS (SELECT FROM voxeld.account_records
                     WHERE id IN (encode(player, 'hex'), lower(spelling COLLATE "C"))
                       AND kind = 'ban' AND value <> ''
                       AND (until_ms = 0 OR until_ms > voxeld.account_clock_ms())) THEN 'banned'
        WHEN EXISTS (SELECT FROM voxeld.account_records
                     WHERE id = lower(spelling COLLATE "C") AND kind = 'name'
                       AND substring(value FOR 32) <> player) THEN 'name_clashes'
        ELSE 'admitted' END, 0::bigint
$$;

-- Commands.

-- Returns the server that the player is on, or NULL.
CREATE FUNCTION voxeld.kick(player bytea, reason text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    server text := (SELECT o.member FROM voxeld.online o WHERE o.key = player);
    now_ms bigint := voxeld.account_clock_ms();
BEGIN
    IF server IS NOT NULL THEN
        PERFORM voxeld.put_records(ARRAY[
            ('kick', encode(player, 'hex') || '@' || server, now_ms, now_ms + 10000,
             convert_to(reason, 'UTF8'))::voxeld.account_record]);
    END IF;
    RETURN server;
END $$;

-- Two keys exchange their names, their belongings and every record whose id begins with one of
-- them. The order of the stamps is kept, because it decides between a player's roles.
CREATE FUNCTION voxeld.rekey(one bytea, other bytea, name text, reason text)
RETURNS TABLE (verdict text, latest bigint) LANGUAGE plpgsql AS $$
DECLARE
    state voxeld.account_state;
    a text := encode(one, 'hex');
    b text := encode(other, 'hex');
    base bigint;
BEGIN
    SELECT * INTO state FROM voxeld.account_state FOR UPDATE;
    base := greatest(voxeld.account_clock_ms(), state.last_stamp + 1);
    IF NOT EXISTS (SELECT FROM voxeld.account_records
                   WHERE id = lower(name COLLATE "C") AND kind = 'name'
                     AND substring(value FOR 32) = one) THEN
        RETURN QUERY SELECT 'not_owner', 0::bigint;
    ELSIF NOT voxeld.swap_belongings(one, other) THEN
        PERFORM voxeld.kick(one, reason), voxeld.kick(other, reason);
        RETURN QUERY SELECT 'playing', 0::bigint;
    ELSE
        RETURN QUERY
        WITH owned AS (
            SELECT * FROM voxeld.account_records
            WHERE kind <> 'kick' AND (id BETWEEN a AND a || '~' OR id BETWEEN b AND b || '~'))
        SELECT 'moved', voxeld.put_records(ARRAY(
            SELECT (kind, id, base, 0,
                    CASE substring(value FOR 32) WHEN one THEN other ELSE one END ||
                    substring(value FROM 33))::voxeld.account_record
            FROM voxeld.account_records
            WHERE kind = 'name' AND substring(value FOR 32) IN (one, other)
            UNION ALL
            SELECT (kind, id, base, 0, '')::voxeld.account_record FROM owned
            UNION ALL
            SELECT (kind, CASE left(id, 64) WHEN a THEN b ELSE a END || substring(id FROM 65),
                    base + dense_rank() OVER (ORDER BY stamp), until_ms,
                    value)::voxeld.account_record
            FROM owned));
    END IF;
END $$;
