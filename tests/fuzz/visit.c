#include "fuzz/visit.h"

#include "client/faces.h"
#include "client/ui.h"
#include "fuzz/fuzz.h"
#include "fuzz/host.h"
#include "fuzz/scratch.h"
#include "proto/memory_transport.h"

static void leave(fuzz_visitor *visitor) {
    vx_client_destroy(visitor->client);
    vx_transport_destroy(visitor->transport);
    fuzz_wire_close(&visitor->server);
}

void fuzz_visitor_connect(fuzz_visitor *visitor) {
    leave(visitor);
    visitor->server.transport = vx_memory_server_create(1, 1);
    visitor->server.role = VX_LINK_SERVER;
    visitor->server.keys = fuzz_keys(2);
    visitor->transport =
        vx_memory_client_create(visitor->server.transport, (vx_network_conditions){0});
    const vx_keypair keys = fuzz_keys(0);
    vx_client_def def = vx_client_def_default();
    def.name = "Ann";
    def.language = "de-AT";
    def.secret = keys.secret;
    def.transfers = true;
    def.transport = visitor->transport;
    def.on_event = visitor->on_event;
    def.cache = def.content = visitor->keeps_files;
    def.user_dir = visitor->keeps_files ? fuzz_path(FUZZ_VISITOR_DIR) : NULL;
    FUZZ_OK((vx_err)vx_client_create(&def, visitor->now_ms, &visitor->client));
    while (!visitor->server.link || !vx_link_ready(visitor->server.link))
        fuzz_visitor_step(visitor);
}

void fuzz_visitor_step(fuzz_visitor *visitor) {
    visitor->now_ms += VX_STEP_MS;
    fuzz_wire_update(&visitor->server, visitor->now_ms);
    vx_client_update(visitor->client, visitor->now_ms);
}

void fuzz_visitor_act(fuzz_visitor *visitor) {
    vx_client *client = visitor->client;
    vx_client_steer(client, &(vx_controls){.move = {0, 0, 1}, .look = {1, 0, 1}, .jump = true});
    vx_client_place(client, (int32_t[]){2, 0, 0}, "base:stair", 3, NULL);
    vx_client_remove(client, (int32_t[]){2, -1, 1}, NULL);
    vx_client_use_block(client, (int32_t[]){1, 3, 0}, 3, NULL);
    vx_client_say(client, "hello");
    vx_client_command(client, "echo one two", NULL);
    vx_client_send(client, "demo:echo", "hello", 5, NULL);
    vx_client_fill_text(client, 1, "a\nb");
    vx_client_fill_value(client, 2, 1);
    vx_client_press(client, 0, NULL);
    vx_client_close_form(client);
    vx_client_act(client, "demo:ask", NULL);
    size_t cursor = 0;
    for (vx_client_actor actor; cursor < 4 && vx_client_next_actor(client, &cursor, &actor);)
        (cursor % 2 ? vx_client_hit : vx_client_use)(client, actor.id, NULL);
}

void fuzz_visitor_close(fuzz_visitor *visitor) {
    leave(visitor);
    vx_file_remove_tree(fuzz_path(FUZZ_VISITOR_DIR));
}

/* Passes plaintext between the visitor's wire and the host's first guest. */
typedef struct relay {
    fuzz_host host;
    fuzz_visitor visitor;
    vx_sender overheard;
    vx_writer *seed;
} relay;

static void pass_on(fuzz_wire *from, const vx_packet *packet, vx_bytes whole) {
    relay *self = from->user;
    const bool from_server = from->role == VX_LINK_CLIENT;
    vx_reader reader = {.data = whole.data, .size = whole.size, .at = 1};
    fuzz_wire_play(from_server ? &self->visitor.server : &self->host.guests[0],
                   (uint8_t)packet->kind, vx_read_blob(&reader, whole.size));
    if (from_server == (self->overheard == VX_FROM_SERVER))
        fuzz_write_packet(self->seed, whole);
}

static void run(relay *self, int steps) {
    for (int step = 0; step < steps; step++) {
        fuzz_visitor_step(&self->visitor);
        fuzz_host_run(&self->host, 1);
        fuzz_write_move(self->seed, FUZZ_WAIT, (vx_bytes){0});
    }
}

static void arrive(relay *self) {
    fuzz_host_dial(&self->host, 0);
    fuzz_visitor_connect(&self->visitor);
    for (int step = 0; vx_client_phase_of(self->visitor.client) != VX_CLIENT_PLAYING; step++) {
        VX_ASSERT(step < 100);
        run(self, 1);
    }
    run(self, 4);
}

static void command(relay *self, const char *line) {
    FUZZ_OK(fuzz_host_command(&self->host, vx_text_bytes(line)));
}

void fuzz_overhear_visit(vx_sender sender, bool keeps_files, vx_writer *seed) {
    relay self = {.visitor.keeps_files = keeps_files, .overheard = sender, .seed = seed};
    self.visitor.server = self.host.guests[0] = (fuzz_wire){.hear = pass_on, .user = &self};
    fuzz_host_wipe();
    FUZZ_OK(fuzz_host_start(&self.host));
    if (!keeps_files) {
        command(&self, "spawn walker 2 0 2");
        command(&self, "spawn demo:hen 1 0 2");
        command(&self, "spawn speaker 9 1 9");
    }
    arrive(&self);
    if (keeps_files) {
        fuzz_write_move(seed, FUZZ_RECONNECT, (vx_bytes){0});
        fuzz_wire_close(&self.host.guests[0]);
        command(&self, "setblock 20 -1 0 stair");
        arrive(&self);
    } else {
        fuzz_visitor_act(&self.visitor);
        if (sender == VX_FROM_SERVER)
            fuzz_write_move(seed, FUZZ_OTHER, (vx_bytes){0});
        run(&self, 4);
        command(&self, "give Ann stone 120");
        command(&self, "destroy @");
        command(&self, "setblock 3 3 3 core");
        if (sender == VX_FROM_SERVER) {
            vx_writer packet = {0};
            vx_write_digging(&packet, &(vx_digging_packet){1, vx_i3(2, -1, 2), 100});
            fuzz_write_packet(seed, vx_writer_bytes(&packet));
            vx_writer_free(&packet);
        }
    }
    run(&self, 6);
    command(&self, "world create other base:flat");
    command(&self, "world send Ann other");
    run(&self, 8);
    fuzz_host_stop(&self.host);
    fuzz_visitor_close(&self.visitor);
}
