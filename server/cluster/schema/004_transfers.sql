-- Players on their way to another server. A row is only a hint and a reserved place, so the table
-- is not logged, and a transfer waits for no disk here.

CREATE UNLOGGED TABLE voxeld.transfers (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    key bytea NOT NULL,
    source text NOT NULL,
    watcher text, -- the member that waits for the outcome, and deletes the row on reading it
    wanted text NOT NULL, -- a member, a group, or * for any
    world text NOT NULL,
    target text NOT NULL DEFAULT '',
    -- Only one that another member wants is `asked`, and then `taken` by the source.
    state text NOT NULL CHECK (state IN ('asked', 'taken', 'reserved', 'arrived', 'stayed')),
    reason text NOT NULL DEFAULT '',
    expires timestamptz NOT NULL DEFAULT clock_timestamp() + interval '30 seconds'
);
CREATE INDEX ON voxeld.transfers (key);

-- Its players, and those who have a place reserved there.
CREATE FUNCTION voxeld.places_taken(of_member text) RETURNS bigint LANGUAGE plpgsql AS $$
BEGIN
    RETURN (SELECT count(*) FROM (
        SELECT p.key FROM voxeld.presence p WHERE p.member = of_member
        UNION
        SELECT t.key FROM voxeld.transfers t
        WHERE t.target = of_member AND t.state = 'reserved' AND t.expires > clock_timestamp()
    ) everyone);
END $$;

-- Chooses the target and reserves a place there. `asked_id` is 0 unless another member has asked.
CREATE FUNCTION voxeld.reserve_place(asked_id bigint, player bytea, to_name text, to_world text)
RETURNS TABLE (refusal text, id bigint, target text, address text, key bytea)
LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    by_name boolean := EXISTS (SELECT FROM voxeld.members m WHERE lower(m.name) = lower(to_name));
    best record;
BEGIN
    -- One at a time, so that two cannot take the last place.
    PERFORM pg_advisory_xact_lock(voxeld.lock_class(), 0);
    DELETE FROM voxeld.transfers t WHERE t.id IN (
        SELECT old.id FROM voxeld.transfers old
        WHERE old.expires < clock_timestamp() - interval '1 minute' FOR UPDATE SKIP LOCKED);
    SELECT c.*, CASE
        WHEN c.name = voxeld.me() THEN 'is the present server'
        WHEN NOT c.up THEN 'is down'
        WHEN c.draining THEN 'is stopping'
        WHEN c.taken >= c.places THEN 'is full'
    END AS obstacle INTO best
    FROM (
        SELECT m.*, voxeld.is_up(m) AS up, voxeld.places_taken(m.name) AS taken
        FROM voxeld.members m
        WHERE CASE WHEN by_name THEN lower(m.name) = lower(to_name)
            ELSE to_name = '*' OR lower(m.group_name) = lower(to_name) END
        OFFSET 0
    ) c
    -- One that this player has just failed to join comes after the others.
    ORDER BY obstacle NULLS FIRST, EXISTS (
        SELECT FROM voxeld.transfers t
        WHERE t.key = player AND t.target = c.name AND t.state = 'stayed'
            AND t.expires > clock_timestamp()
    ), c.taken::float / greatest(c.places, 1), c.name
    LIMIT 1;

    refusal := CASE
        WHEN NOT FOUND THEN format('there is no server or group named %s', to_name)
        WHEN best.obstacle IS NULL THEN ''
        WHEN by_name THEN format('%s %s', best.name, best.obstacle)
        WHEN to_name = '*' THEN 'no other server is up and has room'
        ELSE format('no other server of the group %s is up and has room', to_name)
    END;
    IF refusal = '' THEN
        UPDATE voxeld.transfers t SET target = best.name, state = 'reserved'
        WHERE t.id = asked_id AND t.key = player RETURNING t.id INTO id;
        IF NOT FOUND THEN
            INSERT INTO voxeld.transfers AS t (key, source, watcher, wanted, world, target, state)
            VALUES (player, voxeld.me(), voxeld.me(), to_name, to_world, best.name, 'reserved')
            RETURNING t.id INTO id;
        END IF;
        target := best.name;
        address := best.address;
        key := best.key;
    END IF;
    RETURN NEXT;
END $$;

-- Asks the member that has the player. It yields no row if there is none.
CREATE FUNCTION voxeld.ask_transfer(player bytea, to_name text, to_world text)
RETURNS TABLE (id bigint) LANGUAGE plpgsql AS $$
DECLARE
    holder text := (SELECT o.member FROM voxeld.online o WHERE o.key = player);
BEGIN
    IF holder IS NOT NULL THEN
        INSERT INTO voxeld.transfers AS t (key, source, watcher, wanted, world, state)
        VALUES (player, holder, voxeld.me(), to_name, to_world, 'asked') RETURNING t.id INTO id;
        PERFORM voxeld.wake('transfers', holder);
        RETURN NEXT;
    END IF;
END $$;

-- The source says that the player stays, which frees the place.
CREATE FUNCTION voxeld.fail_transfer(its_id bigint, player bytea, why text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    other text;
BEGIN
    UPDATE voxeld.transfers t
    SET state = 'stayed', reason = why, watcher = nullif(t.watcher, voxeld.me())
    WHERE t.id = its_id AND t.key = player AND t.state IN ('taken', 'reserved')
    RETURNING t.watcher INTO other;
    IF other IS NOT NULL THEN
        PERFORM voxeld.wake('transfers', other);
    END IF;
END $$;

-- A player has joined the caller. It yields the world that they were sent to, if any.
CREATE FUNCTION voxeld.note_arrival(player bytea) RETURNS TABLE (key bytea, world text)
LANGUAGE plpgsql AS $$
DECLARE
    ended voxeld.transfers;
BEGIN
    FOR ended IN
        UPDATE voxeld.transfers t
        SET state = CASE t.target WHEN voxeld.me() THEN 'arrived' ELSE 'stayed' END,
            reason = format('%s did not take the player, who is on %s', t.target, voxeld.me())
        WHERE t.key = player AND t.state = 'reserved' RETURNING t.*
    LOOP
        PERFORM voxeld.wake('transfers', ended.watcher);
        IF ended.state = 'arrived' AND ended.world <> '' AND ended.expires > clock_timestamp() THEN
            RETURN QUERY SELECT player, ended.world;
        END IF;
    END LOOP;
END $$;

-- What others ask of the caller, and the outcomes that it waits for. Each comes once.
CREATE FUNCTION voxeld.take_transfer_news(most integer)
RETURNS TABLE (state text, id bigint, key bytea, server text, world text, reason text)
LANGUAGE plpgsql AS $$
BEGIN
    RETURN QUERY UPDATE voxeld.transfers t SET state = 'taken' WHERE t.id IN (
        SELECT n.id FROM voxeld.transfers n
        WHERE n.source = voxeld.me() AND n.state = 'asked' AND n.expires > clock_timestamp()
        LIMIT most
    ) RETURNING t.state, t.id, t.key, t.wanted, t.world, t.reason;
    RETURN QUERY DELETE FROM voxeld.transfers t WHERE t.id IN (
        SELECT n.id FROM voxeld.transfers n
        WHERE n.watcher = voxeld.me() AND n.state IN ('arrived', 'stayed') LIMIT most
    ) RETURNING t.state, t.id, t.key, t.target, t.world, t.reason;
END $$;
