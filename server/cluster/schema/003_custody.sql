-- Where each player is, and which server holds their belongings.

-- The row outlasts a visit. Whatever changes a player's rows in this file locks it first.
CREATE TABLE voxeld.presence (
    key bytea PRIMARY KEY,
    name text NOT NULL DEFAULT '',
    member text REFERENCES voxeld.members ON DELETE SET NULL,
    hidden boolean NOT NULL DEFAULT false, -- a spectator
    since timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON voxeld.presence (member) WHERE member IS NOT NULL;
CREATE INDEX ON voxeld.presence (lower(name)) WHERE member IS NOT NULL;

CREATE VIEW voxeld.online AS
WITH up AS MATERIALIZED (SELECT m.name FROM voxeld.members m WHERE voxeld.is_up(m))
SELECT p.key, p.name, p.member, p.hidden, p.since
FROM voxeld.presence p JOIN up ON up.name = p.member;

CREATE TABLE voxeld.custody (
    key bytea,
    inventory_group text,
    holder text REFERENCES voxeld.members,
    epoch bigint NOT NULL DEFAULT 0,
    bundle bytea NOT NULL DEFAULT '', -- as last published; a holder has the newer one
    PRIMARY KEY (key, inventory_group)
);
CREATE INDEX ON voxeld.custody (holder) WHERE holder IS NOT NULL;

-- Asks a member to let go of a player. Without `wanted_by` something was taken from it while it was
-- down, and it must call resume_custody().
CREATE TABLE voxeld.recalls (
    member text REFERENCES voxeld.members ON DELETE CASCADE,
    key bytea,
    wanted_by text,
    for_login boolean NOT NULL,
    until timestamptz NOT NULL,
    PRIMARY KEY (member, key)
);

-- The server has added what the player had there before it joined. If it has any again, they are
-- from a backup.
CREATE TABLE voxeld.brought (
    server bytea,
    key bytea,
    PRIMARY KEY (server, key)
);

-- Belongings that are not in play, since using them might double something.
CREATE TABLE voxeld.set_aside (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at timestamptz NOT NULL DEFAULT now(),
    key bytea NOT NULL,
    inventory_group text NOT NULL,
    member text NOT NULL,
    reason text NOT NULL,
    bundle bytea NOT NULL
);
CREATE INDEX ON voxeld.set_aside (key);

CREATE FUNCTION voxeld.own_key() RETURNS bytea LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT key FROM voxeld.members WHERE name = voxeld.me());
END $$;

-- It follows the clock, so that epochs from before and after a restore compare as they should.
CREATE FUNCTION voxeld.next_epoch(epoch bigint) RETURNS bigint LANGUAGE sql
RETURN greatest(epoch + 1, (extract(epoch FROM clock_timestamp()) * 1000000)::bigint);

CREATE FUNCTION voxeld.lock_player(who bytea) RETURNS voxeld.presence LANGUAGE plpgsql AS $$
DECLARE
    p voxeld.presence;
BEGIN
    SELECT * INTO p FROM voxeld.presence WHERE key = who FOR UPDATE;
    IF NOT FOUND THEN
        INSERT INTO voxeld.presence (key) VALUES (who) ON CONFLICT DO NOTHING;
        SELECT * INTO p FROM voxeld.presence WHERE key = who FOR UPDATE;
    END IF;
    RETURN p;
END $$;

-- A recall lapses unless it is repeated, since the login may be given up.
CREATE FUNCTION voxeld.recall(whom text, who bytea, asker text, login boolean) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO voxeld.recalls AS r
    VALUES (whom, who, asker, login,
            CASE WHEN asker IS NULL THEN 'infinity' ELSE clock_timestamp() + interval '3 s' END)
    ON CONFLICT (member, key) DO UPDATE
    SET wanted_by = excluded.wanted_by, for_login = excluded.for_login, until = excluded.until
    WHERE r.until < excluded.until - interval '1 s' OR r.wanted_by IS NOT NULL AND r.for_login < login;
    IF FOUND THEN
        PERFORM voxeld.wake('recalls', whom);
    END IF;
END $$;

---- Claims ----

-- `in_group` is NULL if belongings are not wanted, and `own_epoch` 0 unless the caller has them.
-- It takes all that is wanted or nothing.
CREATE FUNCTION voxeld.claim_player(
    who bytea, login_name text, in_group text, own_epoch bigint,
    OUT outcome text, OUT other text, OUT player text, OUT new_epoch bigint, OUT was_brought boolean,
    OUT taken bytea
) LANGUAGE plpgsql AS $$
DECLARE
    me text := voxeld.me();
    login boolean := login_name IS NOT NULL;
    p voxeld.presence := voxeld.lock_player(who);
    c record;
BEGIN
    SELECT 'kept', '', coalesce(login_name, p.name), 0, false, ''
    INTO outcome, other, player, new_epoch, was_brought, taken;
    SELECT holder, epoch INTO c FROM voxeld.custody WHERE key = who AND inventory_group = in_group;
    IF own_epoch > 0 AND (c.holder, c.epoch) IS DISTINCT FROM (me, own_epoch) THEN
        outcome := 'lost';
        RETURN;
    ELSIF c.holder <> me THEN
        other := c.holder;
        outcome := CASE WHEN NOT voxeld.is_up(c.holder) THEN 'down'
                        WHEN NOT login AND p.member = c.holder THEN 'playing' ELSE 'wait' END;
        IF outcome <> 'wait' THEN
            RETURN;
        END IF;
        PERFORM voxeld.recall(c.holder, who, me, login);
    END IF;
    IF login AND p.member NOT IN (me, other) AND voxeld.is_up(p.member) THEN
        PERFORM voxeld.recall(p.member, who, me, true);
        outcome := 'wait';
        other := coalesce(nullif(other, ''), p.member);
    END IF;
    IF outcome = 'wait' THEN
        RETURN;
    END IF;

    IF login THEN
        IF p.member <> me THEN
            PERFORM voxeld.recall(p.member, who, NULL, true);
        END IF;
        UPDATE voxeld.presence SET name = login_name, member = me, hidden = false, since = now()
        WHERE key = who;
    END IF;
    DELETE FROM voxeld.recalls WHERE member = me AND key = who AND wanted_by IS NOT NULL;
    IF in_group IS NOT NULL AND own_epoch = 0 THEN
        INSERT INTO voxeld.custody AS old VALUES (who, in_group, me, voxeld.next_epoch(0))
        ON CONFLICT (key, inventory_group) DO UPDATE
        SET holder = me, epoch = voxeld.next_epoch(old.epoch)
        RETURNING old.epoch, old.bundle INTO new_epoch, taken;
        was_brought := EXISTS (SELECT FROM voxeld.brought
                               WHERE server = voxeld.own_key() AND key = who);
        outcome := 'granted';
    END IF;
END $$;

-- Those that come after `max_bytes` of bundles get no row, and are asked for again.
CREATE FUNCTION voxeld.claim_players(claims jsonb, max_bytes integer) RETURNS TABLE (
    who bytea, outcome text, other text, player text, epoch bigint, was_brought boolean, bundle bytea
) LANGUAGE plpgsql AS $$
DECLARE
    claim record;
    took boolean := false;
BEGIN
    FOR claim IN SELECT decode(key, 'hex') AS key, name, "group", held
                 FROM jsonb_to_recordset(claims) AS c(key text, name text, "group" text, held bigint)
                 ORDER BY 1 LOOP
        who := claim.key;
        SELECT * INTO outcome, other, player, epoch, was_brought, bundle
        FROM voxeld.claim_player(who, claim.name, claim."group", claim.held);
        RETURN NEXT;
        took := took OR outcome IN ('granted', 'kept');
        max_bytes := max_bytes - length(bundle);
        EXIT WHEN max_bytes < 0;
    END LOOP;
    IF NOT took THEN
        SET LOCAL synchronous_commit = off;
    END IF;
END $$;

---- Operations from the outbox ----

CREATE FUNCTION voxeld.depart(who bytea) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM voxeld.lock_player(who);
    UPDATE voxeld.presence SET member = NULL WHERE key = who AND member = voxeld.me();
    DELETE FROM voxeld.recalls WHERE member = voxeld.me() AND key = who;
END $$;

CREATE FUNCTION voxeld.put_aside(who bytea, in_group text, why text, kept bytea) RETURNS void
LANGUAGE sql
BEGIN ATOMIC
    INSERT INTO voxeld.set_aside (key, inventory_group, member, reason, bundle)
    SELECT who, in_group, voxeld.me(), why, kept WHERE length(kept) > 0;
END;

-- A NULL bundle was never used, and leaves the published one; its epoch may be 0. One with
-- an old epoch is set aside,
-- and then the result is the player's name. An epoch above the row's is one that a restore of the
-- database has lost. `brings` is true if the server's own belongings have gone into the bundle, and
-- false if the bundle has become the server's own.
CREATE FUNCTION voxeld.release_player(
    who bytea, in_group text, own_epoch bigint, published bytea, brings boolean
) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    PERFORM voxeld.depart(who);
    IF published IS NULL THEN
        UPDATE voxeld.custody SET holder = NULL
        WHERE key = who AND holder = voxeld.me() AND own_epoch IN (epoch, 0);
        RETURN NULL;
    END IF;
    IF brings THEN
        INSERT INTO voxeld.brought VALUES (voxeld.own_key(), who) ON CONFLICT DO NOTHING;
    END IF;
    INSERT INTO voxeld.custody AS c VALUES (who, in_group, NULL, own_epoch, published)
    ON CONFLICT (key, inventory_group) DO UPDATE
    SET holder = NULL, epoch = own_epoch, bundle = published
    WHERE c.holder = voxeld.me() AND c.epoch = own_epoch OR c.epoch < own_epoch;
    IF FOUND THEN
        DELETE FROM voxeld.brought WHERE NOT brings AND server = voxeld.own_key() AND key = who;
        RETURN NULL;
    END IF;
    PERFORM voxeld.put_aside(who, in_group, 'outdated', published);
    RETURN (SELECT name FROM voxeld.presence WHERE key = who AND length(published) > 0);
END $$;

---- After a member was away ----

-- Makes the rows agree with the member's list of what it has, and returns where they cannot: whether
-- the belongings are lost, and where the player is. Those marked `busy` are left alone.
CREATE FUNCTION voxeld.resume_custody(had jsonb, may_free boolean)
RETURNS TABLE (who bytea, lost boolean, place text) LANGUAGE plpgsql AS $$
DECLARE
    me text := voxeld.me();
    its record;
BEGIN
    DELETE FROM voxeld.recalls WHERE member = me AND (wanted_by IS NULL OR until < now());
    FOR its IN
        SELECT key, own.present, own."group", own.held
        FROM (SELECT decode(key, 'hex') AS key, present, "group", held, busy
              FROM jsonb_to_recordset(had)
                  AS h(key text, present boolean, "group" text, held bigint, busy boolean)) own
        FULL JOIN (SELECT key FROM voxeld.presence WHERE member = me
                   UNION SELECT key FROM voxeld.custody WHERE holder = me) noted USING (key)
        WHERE own.busy IS NOT true ORDER BY key
    LOOP
        who := its.key;
        place := (voxeld.lock_player(who)).member;
        IF its.present IS NOT true AND place = me THEN
            PERFORM voxeld.depart(who);
        END IF;
        UPDATE voxeld.custody SET holder = NULL
        WHERE key = who AND holder = me AND may_free
            AND (inventory_group IS DISTINCT FROM its."group" OR epoch > its.held);
        lost := false;
        IF its.held > 0 THEN
            INSERT INTO voxeld.custody AS c VALUES (who, its."group", me, its.held)
            ON CONFLICT (key, inventory_group) DO UPDATE SET holder = me, epoch = its.held
            WHERE c.epoch < its.held;
            lost := NOT EXISTS (SELECT FROM voxeld.custody WHERE key = who
                AND inventory_group = its."group" AND holder = me AND epoch = its.held);
        END IF;
        IF lost OR its.present AND place IS DISTINCT FROM me THEN
            RETURN NEXT;
        END IF;
    END LOOP;
END $$;

---- For operators ----

-- Takes belongings from a member that is down: those of one player, or with NULL of all.
CREATE FUNCTION voxeld.release_member(dead text, only_key bytea) RETURNS SETOF text
LANGUAGE plpgsql AS $$
DECLARE
    who bytea;
    p voxeld.presence;
BEGIN
    IF NOT EXISTS (SELECT FROM voxeld.members WHERE name = dead) THEN
        RAISE EXCEPTION 'there is no member named %', dead;
    ELSIF voxeld.is_up(dead) THEN
        RAISE EXCEPTION '% is up, and hands belongings over by itself', dead;
    END IF;
    FOR who IN SELECT DISTINCT key FROM voxeld.custody
               WHERE holder = dead AND key = coalesce(only_key, key) ORDER BY key LOOP
        p := voxeld.lock_player(who);
        UPDATE voxeld.custody SET holder = NULL, epoch = voxeld.next_epoch(epoch)
        WHERE key = who AND holder = dead;
        IF FOUND THEN
            PERFORM voxeld.recall(dead, who, NULL, true);
            RETURN NEXT p.name;
        END IF;
    END LOOP;
END $$;

-- `how` is add, swap or drop. Two bundles in a row are a bundle, in which the first's values count.
CREATE FUNCTION voxeld.use_set_aside(its_id bigint, how text, max_bytes integer) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
    kept voxeld.set_aside;
    p voxeld.presence;
    c voxeld.custody;
BEGIN
    DELETE FROM voxeld.set_aside WHERE id = its_id RETURNING * INTO kept;
    IF NOT FOUND THEN
        RAISE EXCEPTION 'nothing is set aside under the number %', its_id;
    END IF;
    p := voxeld.lock_player(kept.key);
    IF how = 'drop' THEN
        RETURN p.name;
    END IF;
    INSERT INTO voxeld.custody VALUES (kept.key, kept.inventory_group) ON CONFLICT DO NOTHING;
    SELECT * INTO c FROM voxeld.custody
    WHERE key = kept.key AND inventory_group = kept.inventory_group;
    IF c.holder IS NOT NULL THEN
        RAISE EXCEPTION 'the server % holds the belongings of %; try again when they have left it',
            c.holder, p.name;
    ELSIF how = 'swap' THEN
        PERFORM voxeld.put_aside(c.key, c.inventory_group, 'swapped', c.bundle);
    ELSIF length(kept.bundle) + length(c.bundle) > max_bytes THEN
        RAISE EXCEPTION 'together they would be over % bytes', max_bytes;
    END IF;
    UPDATE voxeld.custody
    SET bundle = kept.bundle || CASE how WHEN 'add' THEN bundle ELSE '' END,
        epoch = voxeld.next_epoch(epoch)
    WHERE key = c.key AND inventory_group = c.inventory_group;
    RETURN p.name;
END $$;

-- For `rekey`. False, changing nothing, while either key is online or its belongings are held.
CREATE FUNCTION voxeld.swap_belongings(a bytea, b bytea) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    low voxeld.presence := voxeld.lock_player(least(a, b));
    high voxeld.presence := voxeld.lock_player(greatest(a, b));
BEGIN
    IF voxeld.is_up(low.member) OR voxeld.is_up(high.member)
        OR EXISTS (SELECT FROM voxeld.custody WHERE key IN (a, b) AND holder IS NOT NULL) THEN
        RETURN false;
    END IF;
    -- Both keep a row with a new epoch, so that a copy on a dead server stays outdated.
    INSERT INTO voxeld.custody (key, inventory_group)
    SELECT CASE key WHEN a THEN b ELSE a END, inventory_group FROM voxeld.custody
    WHERE key IN (a, b) ON CONFLICT DO NOTHING;
    UPDATE voxeld.custody c
    SET bundle = other.bundle, epoch = voxeld.next_epoch(greatest(c.epoch, other.epoch))
    FROM voxeld.custody other
    WHERE c.key IN (a, b) AND other.key = CASE c.key WHEN a THEN b ELSE a END
        AND other.inventory_group = c.inventory_group;
    UPDATE voxeld.presence SET name = CASE key WHEN low.key THEN high.name ELSE low.name END
    WHERE key IN (a, b);
    UPDATE voxeld.set_aside SET key = CASE key WHEN a THEN b ELSE a END WHERE key IN (a, b);
    UPDATE voxeld.brought own SET key = CASE key WHEN a THEN b ELSE a END
    WHERE key IN (a, b) AND NOT EXISTS (SELECT FROM voxeld.brought other
        WHERE other.server = own.server AND other.key = CASE own.key WHEN a THEN b ELSE a END);
    RETURN true;
END $$;

-- For `cluster leave`. What players gain there from now on is the server's own.
CREATE FUNCTION voxeld.check_may_leave() RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    own_group text := (SELECT inventory_group FROM voxeld.members WHERE name = voxeld.me());
BEGIN
    IF EXISTS (SELECT FROM voxeld.custody WHERE holder = voxeld.me()) THEN
        RAISE EXCEPTION 'this server holds players'' belongings; have them leave it first';
    ELSIF NOT EXISTS (SELECT FROM voxeld.members
                      WHERE inventory_group = own_group AND name <> voxeld.me())
        AND EXISTS (SELECT FROM voxeld.custody
                    WHERE inventory_group = own_group AND length(bundle) > 0) THEN
        RAISE EXCEPTION 'this is the last server of the inventory group %; take its players'' '
            'belongings along with `cluster collect` first', own_group;
    END IF;
    DELETE FROM voxeld.brought WHERE server = voxeld.own_key();
END $$;

CREATE FUNCTION voxeld.check_holds_nothing() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (SELECT FROM voxeld.custody WHERE holder = OLD.name) THEN
        RAISE EXCEPTION '% holds players'' belongings; start it once more, or run '
            '`cluster release %` first', OLD.name, OLD.name;
    END IF;
    RETURN OLD;
END $$;

CREATE TRIGGER holds_nothing BEFORE DELETE ON voxeld.members
FOR EACH ROW EXECUTE FUNCTION voxeld.check_holds_nothing();
