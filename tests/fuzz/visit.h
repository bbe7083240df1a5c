/* The client library on a wire that plays its server, and real visits as seeds for both sides. */
#pragma once

#include "client/client.h"
#include "fuzz/wire.h"

#define FUZZ_VISITOR_DIR "visitor" /* in the scratch folder */

typedef struct fuzz_visitor {
    /* The caller may set these, and leaves the rest zero. */
    bool keeps_files; /* content and chunks, from one connection to the next */
    void (*on_event)(void *user, vx_client *client, const vx_client_event *event);
    fuzz_wire server;

    vx_transport *transport;
    vx_client *client;
    uint64_t now_ms;
} fuzz_visitor;

/* Replaces the client with a new one, and returns when that has sent its login. */
void fuzz_visitor_connect(fuzz_visitor *visitor);
void fuzz_visitor_step(fuzz_visitor *visitor);
/* Makes one request of every kind. */
void fuzz_visitor_act(fuzz_visitor *visitor);
void fuzz_visitor_close(fuzz_visitor *visitor);

/* Appends, as pieces, what `sender` says in one visit to a new world, or in two that keep files. In
 * those of the server, FUZZ_OTHER is where the visitor acted. */
void fuzz_overhear_visit(vx_sender sender, bool keeps_files, vx_writer *seed);
