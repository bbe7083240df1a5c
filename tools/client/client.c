/* A connection's life: keys, handshake, login and close. */
#include <sodium.h>

#include "client/state.h"
#include "core/file.h"
#include "core/number.h"
#include "core/text.h"

enum { DEFAULT_JOIN_TIMEOUT_MS = 15000 };

const char *vx_client_error(void) {
    return vx_error_message();
}

vx_client_def vx_client_def_default(void) {
    return (vx_client_def){.predict = true, .join_timeout_ms = DEFAULT_JOIN_TIMEOUT_MS};
}

void vx_client_emit(vx_client *client, vx_client_event event) {
    /* The host hears it later, since its callback may end the candidate. */
    if (client->transfer.origin && event.kind == VX_EVENT_CHAT) {
        free(client->transfer.notice);
        client->transfer.notice = vx_copy_string(event.text);
    }
    if (!client->def.on_event)
        return;
    event.name = event.name ? event.name : "";
    event.text = event.text ? event.text : "";
    client->def.on_event(client->def.user, client, &event);
}

static vx_err load_keys(vx_client *client, const vx_client_def *def) {
    if (def->user_dir) {
        VX_TRY(vx_file_make_dirs(def->user_dir));
        if (def->server)
            client->known_servers = vx_format("%s/known_servers", def->user_dir);
    }
    if (def->secret) {
        memcpy(client->keys.secret, def->secret, VX_KEY_SIZE);
        if (sodium_init() < 0 || crypto_scalarmult_base(client->keys.public_key.bytes, def->secret))
            return vx_fail(VX_ERR_INVALID, "no key can be made from the secret");
        return VX_OK;
    }
    if (!def->user_dir) {
        vx_keypair_generate(&client->keys);
        return VX_OK;
    }
    char *path = vx_format("%s/player.key", def->user_dir);
    vx_err err = vx_keypair_load_or_create(path, &client->keys);
    free(path);
    return err;
}

static vx_err start_connecting(vx_client *client, const vx_client_def *def) {
    const vx_client *origin = client->transfer.origin;
    vx_resolved found = {0};
    if (def->server)
        VX_TRY(vx_address_resolve(def->server, VX_DEFAULT_PORT, &found));
    for (size_t i = 0; i < found.count; i++)
        client->transfer.on_loopback |=
            vx_address_is_loopback(found.items[i]) || vx_address_is_wildcard(found.items[i]);
    if (origin && client->transfer.on_loopback && !origin->transfer.on_loopback)
        return vx_fail(VX_ERR_REFUSED, "its address, %s, is on the player's own machine",
                       def->server);
    client->owns_hub = !def->hub;
    if (def->hub)
        client->hub = def->hub;
    else if (def->transport)
        client->hub = vx_client_hub_around(def->transport);
    else
        VX_TRY(vx_client_hub_create(1, &client->hub));
    VX_TRY(vx_transport_connect(client->hub->transport, found.items[0], client->now_ms,
                                &client->peer));
    if (found.count > 1)
        vx_transport_also_try(client->hub->transport, client->peer, found.items[1]);
    client->hub->by_peer[client->peer] = client;
    if (!origin)
        vx_array_push(&client->hub->clients, client);
    return VX_OK;
}

static vx_err create(const vx_client_def *def, vx_client *origin, uint64_t now_ms,
                     vx_client **client) {
    if (!def->name || strlen(def->name) >= sizeof((vx_login_packet){0}).name ||
        !vx_text_is_utf8(def->name, strlen(def->name)))
        return vx_fail(VX_ERR_INVALID, "a player needs a name of 1 to %d letters", VX_MAX_NAME);
    if (def->invite && (strlen(def->invite) > VX_MAX_INVITE || !vx_text_is_printable(def->invite)))
        return vx_fail(VX_ERR_INVALID, "an invite is at most %d letters and digits", VX_MAX_INVITE);
    if (!def->server && !def->transport)
        return vx_fail(VX_ERR_INVALID, "no server is named");
    vx_client *made = VX_NEW(vx_client);
    made->def = *def;
    made->transfer.origin = origin;
    made->user_dir = def->user_dir ? vx_copy_string(def->user_dir) : NULL;
    made->now_ms = now_ms;
    made->join_deadline_ms = now_ms + def->join_timeout_ms;
    made->name = vx_copy_string(def->name);
    vx_text_copy(made->invite.code, sizeof made->invite.code, def->invite ? def->invite : "");
    (void)vx_language_parse(def->language ? def->language : "", &made->ui.language);
    made->server = vx_copy_string(def->server ? def->server : "the server");
    if (def->cache && def->user_dir)
        made->cache.folder = vx_format("%s/cache/worlds", def->user_dir);
    made->world = vx_world_create(vx_block_types_create());
    vx_prediction_start(&made->prediction, made->world);
    vx_err err = load_keys(made, def);
    if (!err && def->content)
        vx_content_start(&made->content, def->user_dir);
    if (!err)
        err = start_connecting(made, def);
    if (err) {
        vx_client_destroy(made);
        return err;
    }
    *client = made;
    return VX_OK;
}

int vx_client_create(const vx_client_def *def, uint64_t now_ms, vx_client **client) {
    return create(def, NULL, now_ms, client);
}

vx_err vx_client_create_candidate(vx_client *origin, const char *server, vx_client **candidate) {
    vx_client_def def = origin->def;
    def.server = server;
    def.name = origin->name;
    def.user_dir = origin->user_dir;
    def.secret = origin->keys.secret;
    def.language = origin->ui.language.tag;
    def.invite = NULL;
    def.hub = origin->hub;
    def.on_event = NULL;
    return create(&def, origin, origin->now_ms, candidate);
}

/* Whether the client still had its peer, which the caller must then close. */
static bool give_up_peer(vx_client *client) {
    bool had = client->hub && client->hub->by_peer[client->peer] == client;
    if (had)
        client->hub->by_peer[client->peer] = NULL;
    return had;
}

void vx_client_destroy(vx_client *client) {
    if (!client)
        return;
    vx_client_hub *hub = client->hub;
    vx_transfer_end(client);
    if (give_up_peer(client))
        vx_transport_drop(hub->transport, client->peer, VX_CLOSE_LEFT);
    vx_link_destroy(client->link);
    if (hub)
        vx_array_remove_value(&hub->clients, client);
    if (client->owns_hub)
        vx_client_hub_destroy(hub);
    vx_content_free(&client->content);
    vx_cache_close(client);
    vx_actors_free(&client->actors);
    vx_array_free(&client->models);
    vx_array_free(&client->hud);
    vx_array_free(&client->digs.seen);
    vx_block_texts_free(&client->block_texts);
    vx_client_ui_free(&client->ui);
    vx_client_items_free(&client->items);
    vx_properties_free(&client->properties);
    vx_prediction_free(&client->prediction);
    vx_block_types *types = client->world->types;
    vx_world_destroy(client->world);
    vx_block_types_destroy(types);
    char *texts[] = {client->name,        client->server,       client->known_servers,
                     client->close_cause, client->close_reason, client->user_dir};
    for (size_t i = 0; i < VX_COUNT(texts); i++)
        free(texts[i]);
    sodium_memzero(&client->keys, sizeof client->keys);
    free(client);
}

void vx_client_close(vx_client *client, vx_close_reason tell, const char *cause,
                     const char *reason) {
    if (client->phase == VX_CLIENT_CLOSED)
        return;
    if (give_up_peer(client))
        vx_transport_drop(client->hub->transport, client->peer, tell);
    if (vx_transfer_defers_close(client, cause, reason))
        return;
    client->phase = VX_CLIENT_CLOSED;
    client->close_cause = vx_copy_string(cause);
    client->close_reason = vx_copy_string(reason);
    vx_client_event event = {
        .kind = VX_EVENT_CLOSED, .name = client->close_cause, .text = client->close_reason};
    vx_client_emit(client, event);
}

/* Closes with the latest error's message. */
static void abandon(vx_client *client, vx_close_reason tell, const char *cause) {
    vx_error_prefix("%s", client->server);
    vx_client_close(client, tell, cause, vx_error_message());
}

static void flush(vx_client *client) {
    client->packets_unflushed = 0;
    client->inputs_unflushed = false;
    if (vx_client_is_listening(client) && client->link && vx_link_flush(client->link))
        abandon(client, vx_link_close_reason(client->link), "protocol");
}

void vx_client_leave(vx_client *client) {
    flush(client);
    vx_transfer_end(client);
    if (client->link && give_up_peer(client))
        vx_transport_disconnect(client->hub->transport, client->peer, VX_CLOSE_LEFT);
    vx_client_close(client, VX_CLOSE_LEFT, "left", "the player left");
}

bool vx_client_has_left(const vx_client *client) {
    return client->phase == VX_CLIENT_CLOSED && client->hub->transport->closing == 0;
}

vx_writer *vx_client_outbox(vx_client *client) {
    if (client->packets_unflushed == VX_MAX_PACKETS_PER_MESSAGE)
        flush(client);
    client->packets_unflushed++;
    return vx_link_outbox(client->link, VX_CHANNEL_MAIN);
}

vx_err vx_client_check_joined(const vx_client *client) {
    if (client->phase == VX_CLIENT_CLOSED)
        return vx_fail(VX_ERR_CANCELLED, "disconnected: %s", client->close_reason);
    if (client->phase < VX_CLIENT_ARRIVING)
        return vx_fail(VX_ERR_BUSY, "the player has not joined yet");
    return VX_OK;
}

/* A key that another server names never replaces one in known_servers. */
static vx_err check_server_key(vx_client *client) {
    const vx_public_key *key = vx_link_remote_key(client->link);
    if (client->transfer.origin && !vx_public_key_equal(key, &client->transfer.server_key))
        return vx_fail(VX_ERR_REFUSED, "the server at %s does not have the key of %s",
                       client->server, client->transfer.server_name);
    client->transfer.server_key = *key;
    return client->known_servers
               ? vx_known_servers_check(client->known_servers, client->server, key)
               : VX_OK;
}

/* The server's key is checked before the flush that would reveal the player's. */
static void log_in(vx_client *client) {
    if (check_server_key(client)) {
        vx_client_close(client, VX_CLOSE_HANDSHAKE, "server_key", vx_error_message());
        return;
    }
    vx_login_packet login = {.features = VX_FEATURE_DELTAS | VX_FEATURE_ITEMS | VX_FEATURE_UI |
                                         VX_FEATURE_ANIMATION | VX_FEATURE_BATCHES |
                                         VX_FEATURE_COARSE | VX_FEATURE_BLOCKS | VX_FEATURE_WORLDS,
                             .view_distance = client->def.view_distance};
    if (client->def.transfers)
        login.features |= VX_FEATURE_TRANSFERS;
    if (client->def.notices)
        login.features |= VX_FEATURE_NOTICES;
    if (client->def.predict)
        login.features |= VX_FEATURE_PREDICTION | VX_FEATURE_INFLUENCES;
    if (client->def.content) {
        login.features |= VX_FEATURE_CONTENT;
        vx_type_table_offer(client);
    }
    if (client->cache.folder) {
        login.features |= VX_FEATURE_CACHE;
        vx_chunk_store_open(&client->cache.store, client->cache.folder,
                            vx_link_remote_key(client->link));
    }
    if (client->invite.code[0])
        vx_write_invite(vx_client_outbox(client), &client->invite);
    vx_text_copy(login.name, sizeof login.name, client->name);
    vx_text_copy(login.language, sizeof login.language, client->ui.language.tag);
    vx_write_login(vx_client_outbox(client), &login);
    client->phase = VX_CLIENT_LOGGING_IN;
}

static void on_message(vx_client *client, const vx_transport_event *event) {
    vx_link *link = client->link;
    client->stats.bytes_received += event->message.size;
    if (vx_link_receive(link, event->channel, event->message) ||
        (vx_link_handshake_due(link) && vx_link_handshake(link))) {
        abandon(client, vx_link_close_reason(link), "protocol");
        return;
    }
    if (client->phase == VX_CLIENT_CONNECTING && vx_link_ready(link))
        log_in(client);
    vx_channel channel;
    vx_bytes plaintext;
    while (vx_client_is_listening(client) && vx_link_next(link, &channel, &plaintext)) {
        client = vx_transfer_take_over(client, channel, plaintext);
        if (vx_client_receive(client, channel, plaintext))
            abandon(client, VX_CLOSE_MALFORMED, "protocol");
    }
}

void vx_client_on_transport(vx_client *client, const vx_transport_event *event) {
    if (event->kind == VX_TRANSPORT_DISCONNECT) {
        char text[VX_CLOSE_TEXT_SIZE];
        give_up_peer(client);
        vx_error_set("%s", vx_close_text(event->reason, text));
        abandon(client, VX_CLOSE_LOST, "disconnected");
    } else if (event->kind == VX_TRANSPORT_CONNECT) {
        client->link =
            vx_link_create(client->hub->transport, client->peer, VX_LINK_CLIENT, &client->keys);
    } else if (client->link) {
        on_message(client, event);
    }
}

void vx_client_advance(vx_client *client) {
    if (client->transfer.candidate)
        vx_transfer_advance(client);
    if (client->transfer.end_cause)
        return;
    if (client->phase < VX_CLIENT_ARRIVING && client->now_ms >= client->join_deadline_ms) {
        vx_error_set("no answer %swithin %s s", client->link ? "to the login " : "",
                     VX_NUMBER(client->def.join_timeout_ms / 1000.0));
        abandon(client, VX_CLOSE_TIMEOUT, "timeout");
    }
    if (client->phase == VX_CLIENT_ARRIVING || client->phase == VX_CLIENT_PLAYING)
        vx_client_take_steps(client);
    if (client->sky_fades)
        vx_client_follow_sky(client);
    if (client->def.content && !client->transfer.origin)
        vx_content_advance(client);
    if (client->packets_unflushed || client->inputs_unflushed)
        flush(client);
}

void vx_client_update(vx_client *client, uint64_t now_ms) {
    vx_client_hub_update(client->hub, now_ms);
}

int vx_client_fd(const vx_client *client) {
    return client->hub->transport->fd;
}

uint32_t vx_client_idle_ms(const vx_client *client, uint64_t now_ms) {
    if (client->phase < VX_CLIENT_ARRIVING || client->phase == VX_CLIENT_CLOSED)
        return VX_STEP_MS;
    double idle_ms = client->packets_unflushed ? 0 : client->pace.next_step_ms - (double)now_ms;
    return (uint32_t)ceil(VX_CLAMP(idle_ms, 0, VX_STEP_MS));
}

vx_client_phase vx_client_phase_of(const vx_client *client) {
    return client->phase;
}

const char *vx_client_close_cause(const vx_client *client) {
    return client->close_cause ? client->close_cause : "";
}

const char *vx_client_close_reason(const vx_client *client) {
    return client->close_reason ? client->close_reason : "";
}

bool vx_client_next_actor(const vx_client *client, size_t *cursor, vx_client_actor *actor) {
    while (*cursor < client->actors.by_handle.count) {
        const vx_seen_actor *seen = client->actors.by_handle.items[(*cursor)++];
        if (seen) {
            *actor = vx_actors_describe(&client->actors, seen, client->now_ms);
            vx_client_name_animation(client, actor);
            return true;
        }
    }
    return false;
}

vx_client_stats vx_client_get_stats(const vx_client *client) {
    vx_client_stats stats = client->stats;
    stats.chunks_held = (uint32_t)client->world->chunks.count;
    stats.actors_in_view = client->actors.count;
    stats.round_trip_ms = client->pace.round_trip_ms;
    stats.content_files = client->content.progress.files_had;
    stats.content_bytes = client->content.progress.bytes_had;
    stats.content_downloaded = client->content.progress.bytes_downloaded;
    return stats;
}
