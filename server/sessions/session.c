#include "server/sessions/session.h"

#include <stdarg.h>
#include <stdio.h>

#include "core/log.h"
#include "core/text.h"
#include "server/accounts/players.h"
#include "server/sessions/intake.h"
#include "server/sessions/login.h"
#include "server/state.h"

enum {
    /* Lines about connections that never became players. */
    STRANGER_LOG_INTERVAL_US = 5000000,
    STRANGER_LOG_BURST = 50,
};

bool vx_clients_may_log_stranger(vx_server *server) {
    return vx_allowance_take(&server->clients.stranger_log, vx_server_ms(server),
                             STRANGER_LOG_INTERVAL_US, STRANGER_LOG_BURST);
}

static void log_end(vx_server *server, vx_connection *client, const char *reason) {
    char address[VX_ADDRESS_TEXT_SIZE];
    if (client->state == VX_CONNECTION_PLAYING)
        vx_connection_log(server, client, VX_LOG_VISITS, "%s left: %s", client->player.name,
                          reason);
    else if (vx_clients_may_log_stranger(server))
        vx_log_info("%s did not join: %s", vx_address_text(client->address, address), reason);
}

void vx_connection_forget(vx_server *server, vx_connection *client, const char *reason) {
    log_end(server, client, reason);
    vx_login_leave(server, client);
    client->state = VX_CONNECTION_GONE;
    server->clients.by_peer[client->peer] = NULL;
}

void vx_connection_end(vx_server *server, vx_connection *client, vx_close_reason reason,
                       const char *cause, const char *format, ...) {
    if (client->state == VX_CONNECTION_GONE)
        return;
    char text[VX_ERROR_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    vx_refusals_add(&server->refusals, client->state == VX_CONNECTION_PLAYING ? "visit" : "login",
                    cause);
    vx_goodbye_packet goodbye;
    vx_text_copy(goodbye.cause, sizeof goodbye.cause, cause);
    vx_text_escape(goodbye.reason, sizeof goodbye.reason, text);
    if (vx_link_ready(client->link)) {
        vx_replication_send_replies(client);
        vx_write_goodbye(vx_connection_outbox(client), &goodbye);
        (void)vx_link_flush(client->link); /* the disconnect value still tells why */
    }
    vx_transport_disconnect(server->def.transport, client->peer, reason);
    vx_connection_forget(server, client, goodbye.reason);
}

void vx_connection_flush(vx_server *server, vx_connection *client) {
    if (vx_link_flush(client->link))
        vx_connection_end(server, client, vx_link_close_reason(client->link), "protocol", "%s",
                          vx_error_message());
}

/* One connection is always left free, so that those who never log in cannot keep anyone out. */
static void make_way(vx_server *server) {
    vx_connection *oldest = NULL;
    size_t open = 0;
    VX_EACH (client, &server->clients.all) {
        open += (*client)->state != VX_CONNECTION_GONE;
        if (!oldest && (*client)->state < VX_CONNECTION_ARRIVING)
            oldest = *client;
    }
    if (open >= vx_server_max_connections(server->def.config))
        vx_connection_end(server, oldest, VX_CLOSE_FULL, "busy",
                          "too many are logging in at once; try again");
}

void vx_connection_accept(vx_server *server, vx_peer peer, vx_address address) {
    vx_clients *clients = &server->clients;
    vx_connection *client = VX_NEW(vx_connection);
    client->peer = peer;
    client->address = address;
    client->link = vx_link_create(server->def.transport, peer, VX_LINK_SERVER, &server->keys);
    client->connected_at_ms = client->heard_at_ms = vx_server_ms(server);
    clients->by_peer[peer] = client;
    vx_array_push(&clients->all, client);
    make_way(server);
}

bool vx_session_is_backlogged(const vx_server *server, const vx_connection *client) {
    return vx_tape_observe(server->def.tape, VX_VALUE_CLIENT_BACKLOGGED,
                           vx_link_queued(client->link) >= VX_BACKLOG);
}

static void check_deadline(vx_server *server, vx_connection *client) {
    uint64_t now = vx_server_ms(server);
    uint64_t idle_s = (uint64_t)*server->settings.idle_timeout_s;
    if (client->state == VX_CONNECTION_PLAYING) {
        if (idle_s && now - client->heard_at_ms > idle_s * 1000)
            vx_connection_end(server, client, VX_CLOSE_TIMEOUT, "idle",
                              "the client sent nothing for %u s", (unsigned)idle_s);
    } else if (client->state <= VX_CONNECTION_SECURE) {
        if (now - client->connected_at_ms > VX_LOGIN_DEADLINE_MS)
            vx_connection_end(server, client, VX_CLOSE_TIMEOUT, "timeout",
                              "no login came within %d s", VX_LOGIN_DEADLINE_MS / 1000);
    } else if (now - client->connected_at_ms > VX_ARRIVAL_DEADLINE_MS) {
        vx_connection_end(server, client, VX_CLOSE_TIMEOUT, "timeout",
                          "the server could not load your surroundings in time; try again");
    }
}

void vx_clients_prefetch_ahead(const vx_server *server, vx_connection *const *entry) {
    const size_t left = (size_t)(server->clients.all.items + server->clients.all.count - entry);
    if (left > 16) {
        vx_prefetch_range(entry[16], offsetof(vx_connection, sent_physique));
        vx_prefetch(&entry[16]->view);
    }
    if (left > 8)
        vx_actor_prefetch(entry[8]->actor.actor);
}

void vx_clients_step(vx_server *server) {
    vx_intake_shake_hands(server);
    vx_log_budget_report(&server->clients.log_budget, vx_server_ms(server));
    VX_EACH (entry, &server->clients.all) {
        vx_clients_prefetch_ahead(server, entry);
        vx_connection *client = *entry;
        if (client->state == VX_CONNECTION_PLAYING && !vx_actor_deref(client->actor))
            vx_connection_end(server, client, VX_CLOSE_REFUSED, "removed",
                              "your actor was destroyed; join again");
        if (client->kick_reason)
            vx_connection_end(server, client, VX_CLOSE_KICKED, "kicked", "%s", client->kick_reason);
        vx_login_step(server, client);
        check_deadline(server, client);
    }
}

static void free_client(vx_connection *client) {
    vx_command_queue_clear(&client->commands);
    vx_link_destroy(client->link);
    vx_player_free(&client->player);
    vx_writer_free(&client->replies);
    vx_sightings_free(&client->sightings);
    vx_array_free(&client->hud.texts);
    free(client->kick_reason);
    free(client->view.offers);
    free(client);
}

void vx_clients_sweep(vx_clients *clients) {
    size_t kept = 0;
    VX_EACH (client, &clients->all) {
        if ((*client)->state == VX_CONNECTION_GONE)
            free_client(*client);
        else
            clients->all.items[kept++] = *client;
    }
    clients->all.count = kept;
}

void vx_clients_free(vx_clients *clients) {
    vx_clients_sweep(clients);
    vx_array_free(&clients->all);
    free(clients->by_peer);
}
