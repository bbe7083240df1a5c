-- Members, their outboxes, and the functions that the other files build on.
-- A member's connection has the schema voxeld as its search path.

CREATE TABLE voxeld.cluster (
    one boolean PRIMARY KEY DEFAULT true CHECK (one),
    -- Changed when a restore of the database is noticed, so that every member learns of it.
    generation bigint NOT NULL,
    accepts bigint NOT NULL DEFAULT 0 -- how often an operator has accepted such a restore
);

CREATE FUNCTION voxeld.new_generation() RETURNS bigint LANGUAGE sql
RETURN 1 + floor(random() * 2 ^ 52)::bigint;

INSERT INTO voxeld.cluster (generation) VALUES (voxeld.new_generation());

-- `cluster forget` deletes a row. Refer to `name` with ON DELETE, or add a trigger.
CREATE TABLE voxeld.members (
    name text PRIMARY KEY,
    id integer GENERATED ALWAYS AS IDENTITY UNIQUE,
    key bytea NOT NULL UNIQUE,
    group_name text NOT NULL DEFAULT '',
    inventory_group text NOT NULL DEFAULT '',
    address text NOT NULL DEFAULT '',
    version text NOT NULL DEFAULT '',
    players integer NOT NULL DEFAULT 0,
    places integer NOT NULL DEFAULT 0,
    draining boolean NOT NULL DEFAULT false,
    run bigint NOT NULL DEFAULT 0, -- random, and new with each start of the server
    heartbeat timestamptz NOT NULL DEFAULT '-infinity'
) WITH (fillfactor = 50);

-- The latest operation of each server, and the run that posted it. It outlasts `cluster forget`.
CREATE TABLE voxeld.outboxes (
    key bytea PRIMARY KEY,
    number bigint NOT NULL DEFAULT 0,
    run bigint NOT NULL DEFAULT 0
) WITH (fillfactor = 50);

-- The latest operation of each run, so that a restored server repeats none.
CREATE TABLE voxeld.runs (
    key bytea,
    run bigint,
    number bigint NOT NULL,
    PRIMARY KEY (key, run)
);

-- Operations that raised an error, and were skipped.
CREATE TABLE voxeld.failed_operations (
    at timestamptz NOT NULL DEFAULT now(),
    member text NOT NULL,
    number bigint NOT NULL,
    kind text NOT NULL,
    params bytea NOT NULL,
    error text NOT NULL
);

CREATE TABLE voxeld.changes (
    topic text PRIMARY KEY,
    number bigint NOT NULL
) WITH (fillfactor = 50);

---- For the other files ----

-- The name of the member that calls.
CREATE FUNCTION voxeld.me() RETURNS text LANGUAGE sql STABLE
RETURN current_setting('voxeld.member');

-- The first half of the advisory lock that each member's connection holds. The second is its id.
CREATE FUNCTION voxeld.lock_class() RETURNS integer LANGUAGE sql IMMUTABLE
RETURN 1987016805;

CREATE FUNCTION voxeld.is_fresh(heartbeat timestamptz) RETURNS boolean LANGUAGE sql
RETURN heartbeat > clock_timestamp() - interval '7 seconds';

-- Whether it is connected and its heartbeat is fresh. Use this form for a row that is at hand.
CREATE FUNCTION voxeld.is_up(member voxeld.members) RETURNS boolean LANGUAGE sql
RETURN CASE
    WHEN member.name = current_setting('voxeld.member', true) THEN true
    WHEN voxeld.is_fresh(member.heartbeat)
        THEN NOT pg_try_advisory_xact_lock_shared(voxeld.lock_class(), member.id)
    ELSE false
END;

-- False for NULL and for an unknown name.
CREATE FUNCTION voxeld.is_up(member text) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    RETURN coalesce((SELECT voxeld.is_up(m) FROM voxeld.members m WHERE m.name = member), false);
END $$;

-- At the commit, has every member run its readers of the topic, the caller too.
CREATE FUNCTION voxeld.wake(topic text) RETURNS void LANGUAGE sql
RETURN pg_notify('voxeld', topic);

-- The same for one member.
CREATE FUNCTION voxeld.wake(topic text, member text) RETURNS void LANGUAGE sql
RETURN pg_notify('voxeld_' || member, topic);

-- The topic's next number, from 1. It also wakes the topic's readers. The counter stays locked
-- until the commit, so numbers become visible in order and `WHERE change > $1 ORDER BY change`
-- misses none. Call it before locking rows that other callers lock, or they may deadlock.
CREATE FUNCTION voxeld.next_change(of_topic text) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    taken bigint;
BEGIN
    INSERT INTO voxeld.changes AS c VALUES (of_topic, 1)
    ON CONFLICT (topic) DO UPDATE SET number = c.number + 1 RETURNING c.number INTO taken;
    PERFORM voxeld.wake(of_topic);
    RETURN taken;
END $$;

-- The latest that is committed, or 0.
CREATE FUNCTION voxeld.last_change(of_topic text) RETURNS bigint LANGUAGE sql STABLE
RETURN coalesce((SELECT number FROM voxeld.changes WHERE topic = of_topic), 0);

---- Membership ----

CREATE FUNCTION voxeld.refuse(reason text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION USING ERRCODE = 'VX001', MESSAGE = reason;
END $$;

-- Ends an earlier connection of the same run, or one that has gone silent, and takes its lock.
CREATE FUNCTION voxeld.take_lock(member voxeld.members, new_run bigint) RETURNS void
LANGUAGE plpgsql SET lock_timeout = '2s' AS $$
BEGIN
    IF member.run = new_run OR NOT voxeld.is_fresh(member.heartbeat) THEN
        PERFORM pg_terminate_backend(l.pid) FROM pg_locks l
        WHERE l.locktype = 'advisory' AND l.mode = 'ExclusiveLock' AND l.granted
            AND l.database = (SELECT oid FROM pg_database WHERE datname = current_database())
            AND l.classid = voxeld.lock_class() AND l.objid = member.id AND l.objsubid = 2;
    END IF;
    PERFORM pg_advisory_lock(voxeld.lock_class(), member.id);
EXCEPTION WHEN lock_not_available THEN
    PERFORM voxeld.refuse(format('a server named %s, with the same key, is running at %s',
                                 member.name, member.address));
END $$;

-- An address that is only `:PORT` gets the host that the connection comes from.
CREATE FUNCTION voxeld.join_cluster(
    new_name text, new_key bytea, new_run bigint, new_group text, new_inventory_group text,
    new_address text, new_version text, new_players integer, new_places integer,
    new_draining boolean, max_members integer, refused_for_ms bigint
) RETURNS TABLE (
    applied bigint, applied_run bigint, generation bigint, accepts bigint, address text, key bytea
) LANGUAGE plpgsql AS $$
DECLARE
    member voxeld.members;
    origin inet := coalesce(inet_client_addr(), '127.0.0.1');
BEGIN
    IF NOT EXISTS (SELECT FROM voxeld.members m WHERE m.name = new_name) THEN
        PERFORM FROM voxeld.cluster FOR UPDATE;
        IF (SELECT count(*) FROM voxeld.members) >= max_members THEN
            PERFORM voxeld.refuse(format('the cluster has %s members, which is the limit',
                                         max_members));
        END IF;
        INSERT INTO voxeld.members (name, key) VALUES (new_name, new_key) ON CONFLICT DO NOTHING;
    END IF;
    SELECT * INTO member FROM voxeld.members m WHERE m.name = new_name;
    IF NOT FOUND THEN
        PERFORM voxeld.refuse(format(
            'this server''s key belongs to the member %1$s. A copy of a server cannot join beside '
            'it; if it was renamed, run `cluster forget %1$s` on another member',
            (SELECT m.name FROM voxeld.members m WHERE m.key = new_key)));
    ELSIF member.key <> new_key THEN
        PERFORM voxeld.refuse(format(
            'the name %1$s belongs to another server, at %2$s. Change cluster.name; or if that '
            'server is gone for good, run `cluster forget %1$s` on a member',
            new_name, member.address));
    ELSIF member.run <> new_run
        AND member.heartbeat > clock_timestamp() - refused_for_ms * interval '1 ms' THEN
        -- The other has lived on, so this is a copy. It must not step in during a restart.
        PERFORM voxeld.refuse(format(
            'a server named %s, with the same key, has been running beside this one, at %s. Stop '
            'both, and start the right one', new_name, member.address));
    END IF;
    PERFORM voxeld.take_lock(member, new_run);

    IF new_address LIKE ':%' THEN
        new_address := format(CASE family(origin) WHEN 6 THEN '[%s]%s' ELSE '%s%s' END,
                              host(origin), new_address);
    END IF;
    UPDATE voxeld.members m
    SET run = new_run, group_name = new_group, inventory_group = new_inventory_group,
        address = new_address, version = new_version, players = new_players, places = new_places,
        draining = new_draining, heartbeat = clock_timestamp()
    WHERE m.id = member.id;
    INSERT INTO voxeld.outboxes (key) VALUES (new_key) ON CONFLICT DO NOTHING;
    PERFORM set_config('voxeld.member', new_name, false);
    PERFORM set_config('application_name', 'voxeld ' || new_name, false);
    LISTEN voxeld;
    EXECUTE format('LISTEN %I', 'voxeld_' || new_name);
    PERFORM voxeld.wake('members');
    RETURN QUERY SELECT o.number, o.run, c.generation, c.accepts, new_address, new_key
    FROM voxeld.outboxes o, voxeld.cluster c WHERE o.key = new_key;
END $$;

-- It fails if the tables have been replaced under the connection, so that the member joins again.
-- `known_generation` is NULL while the member is dealing with a restore.
CREATE FUNCTION voxeld.heartbeat(
    own_run bigint, applied bigint, known_generation bigint, new_players integer,
    new_places integer, new_draining boolean
) RETURNS TABLE (accepts bigint, changes bigint) LANGUAGE plpgsql AS $$
DECLARE
    member voxeld.members;
BEGIN
    SELECT * INTO member FROM voxeld.members m WHERE m.name = voxeld.me() AND m.run = own_run;
    IF NOT FOUND OR known_generation IS NOT NULL AND NOT EXISTS (
        SELECT FROM voxeld.outboxes o, voxeld.cluster c
        WHERE o.key = member.key AND o.number >= applied AND c.generation = known_generation
    ) THEN
        RAISE EXCEPTION 'the tables have changed under this server';
    END IF;
    SET LOCAL synchronous_commit = off;
    UPDATE voxeld.members m
    SET players = new_players, places = new_places, draining = new_draining,
        heartbeat = clock_timestamp()
    WHERE m.id = member.id;
    IF member.draining <> new_draining OR NOT voxeld.is_fresh(member.heartbeat) THEN
        PERFORM voxeld.wake('members');
    END IF;
    RETURN QUERY SELECT c.accepts, (SELECT coalesce(sum(number), 0)::bigint FROM voxeld.changes)
    FROM voxeld.cluster c;
END $$;

CREATE FUNCTION voxeld.sign_off() RETURNS void LANGUAGE sql
BEGIN ATOMIC
    UPDATE voxeld.members SET players = 0, draining = false,
        heartbeat = clock_timestamp() - interval '7 seconds'
    WHERE name = voxeld.me();
    SELECT voxeld.wake('members');
END;

CREATE FUNCTION voxeld.list_members() RETURNS TABLE (
    name text, group_name text, inventory_group text, address text, version text, key bytea,
    players integer, places integer, up boolean, draining boolean
) LANGUAGE plpgsql AS $$
BEGIN
    RETURN QUERY SELECT m.name, m.group_name, m.inventory_group, m.address, m.version, m.key,
        m.players, m.places, voxeld.is_up(m), m.draining
    FROM voxeld.members m ORDER BY m.name COLLATE "C";
END $$;

CREATE FUNCTION voxeld.forget_member(gone text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM FROM voxeld.members WHERE name = gone FOR UPDATE;
    IF NOT FOUND THEN
        RAISE EXCEPTION 'there is no member named %', gone;
    ELSIF voxeld.is_up(gone) THEN
        RAISE EXCEPTION '% is running; stop it first', gone;
    END IF;
    DELETE FROM voxeld.members WHERE name = gone;
    PERFORM voxeld.wake('members');
END $$;

---- The outbox ----

-- Takes the next operation's number. False if that operation has been applied before.
CREATE FUNCTION voxeld.count_operation(its_number bigint, its_run bigint) RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
    own_key bytea := (SELECT key FROM voxeld.members WHERE name = voxeld.me());
BEGIN
    UPDATE voxeld.outboxes SET number = its_number, run = its_run
    WHERE key = own_key AND number = its_number - 1;
    IF NOT FOUND THEN
        RAISE EXCEPTION 'the tables have changed under this server';
    END IF;
    INSERT INTO voxeld.runs AS r VALUES (own_key, its_run, its_number)
    ON CONFLICT (key, run) DO UPDATE SET number = its_number WHERE r.number < its_number;
    RETURN FOUND;
END $$;

-- Runs before each operation, in its transaction.
CREATE FUNCTION voxeld.begin_operation(its_number bigint, its_run bigint) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    IF NOT voxeld.count_operation(its_number, its_run) THEN
        RAISE EXCEPTION 'it has been applied before';
    END IF;
END $$;

-- Runs after either has failed. False if the operation had been applied before.
CREATE FUNCTION voxeld.skip_operation(
    its_number bigint, its_run bigint, kind text, may_skip boolean, params bytea, error text
) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    IF NOT voxeld.count_operation(its_number, its_run) THEN
        RETURN false;
    ELSIF NOT may_skip THEN
        RAISE EXCEPTION 'the change "%" fails, and cannot be left out: %', kind, error;
    END IF;
    INSERT INTO voxeld.failed_operations VALUES (now(), voxeld.me(), its_number, kind, params, error);
    RETURN true;
END $$;

-- After a restore, goes on from the member's own numbers. The first member to notice that
-- `lost_generation` was restored replaces it. Returns the generation from now on.
CREATE FUNCTION voxeld.resume_outbox(applied bigint, applied_run bigint, lost_generation bigint)
RETURNS bigint LANGUAGE plpgsql AS $$
BEGIN
    UPDATE voxeld.outboxes SET number = applied, run = applied_run
    WHERE key = (SELECT key FROM voxeld.members WHERE name = voxeld.me());
    UPDATE voxeld.cluster SET generation = voxeld.new_generation()
    WHERE generation = lost_generation;
    IF FOUND THEN
        PERFORM voxeld.wake('heartbeat');
    END IF;
    RETURN (SELECT generation FROM voxeld.cluster);
END $$;

CREATE FUNCTION voxeld.accept_restore() RETURNS void LANGUAGE sql
BEGIN ATOMIC
    UPDATE voxeld.cluster SET accepts = accepts + 1;
    SELECT voxeld.wake('heartbeat');
END;
