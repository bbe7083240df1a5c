/* What a server sends, in every phase, to the client library; and the files that the library keeps.
 */
#include "client/chunk_store.h"
#include "client/digging.h"
#include "client/faces.h"
#include "client/items.h"
#include "client/transfers.h"
#include "client/ui.h"
#include "client/worlds.h"
#include "core/text.h"
#include "fuzz/fuzz.h"
#include "fuzz/scratch.h"
#include "fuzz/visit.h"
#include "world/field/field.h"

enum { MAX_STEPS = 100 };

static bool is_text(const char *text) {
    return vx_text_is_utf8(text, strlen(text));
}

static bool is_finite(const double point[3]) {
    return isfinite(point[0] + point[1] + point[2]);
}

/* What client.h promises of events. */
static void check_event(void *user, vx_client *client, const vx_client_event *event) {
    (void)user, (void)client;
    VX_ASSERT(is_text(event->name) && is_text(event->text) && isfinite(event->distance));
    if (event->kind == VX_EVENT_COMMAND)
        VX_ASSERT(is_text(event->json));
    if (event->kind == VX_EVENT_PARTICLES)
        VX_ASSERT(is_finite(event->particles->position) && event->particles->seconds >= 0);
    if (event->kind == VX_EVENT_SOUND)
        VX_ASSERT(is_finite(event->sound->position) && event->sound->pitch > 0);
}

static void look_at_ui(const vx_client *client) {
    vx_client_form form = {0};
    vx_client_get_form(client, &form);
    for (size_t i = 0; i < form.count; i++) {
        const vx_client_element *element = &form.elements[i];
        VX_ASSERT(is_text(element->label) && is_text(element->text) && element->fraction <= 1);
        VX_ASSERT(element->kind != VX_ELEMENT_CHOICE || is_text(element->options[element->value]));
        VX_ASSERT(element->kind != VX_ELEMENT_SLOTS || element->columns > 0);
    }
    size_t cursor = 0;
    for (vx_client_graphic graphic; vx_client_next_graphic(client, &cursor, &graphic);)
        VX_ASSERT(graphic.anchor <= VX_HUD_BOTTOM_RIGHT && graphic.scale > 0);
    cursor = 0;
    for (vx_client_action action; vx_client_next_action(client, &cursor, &action);)
        VX_ASSERT(is_text(action.label) && strlen(action.key) <= strlen("f12"));
}

static void look_at_items(const vx_client *client) {
    size_t cursor = 0;
    vx_client_stack stack;
    for (vx_client_inventory open; vx_client_next_inventory(client, &cursor, &open);)
        for (uint32_t slot = 0; slot < open.size; slot++)
            if (vx_client_slot(client, open.handle, slot, &stack))
                VX_ASSERT(is_text(stack.item.name) && is_text(stack.item.block) &&
                          stack.item.stack);
    cursor = 0;
    for (vx_client_dig dig; vx_client_next_dig(client, &cursor, &dig);)
        VX_ASSERT(dig.progress >= 0 && dig.progress <= 1);
    cursor = 0;
    vx_client_recipe recipe;
    while (vx_client_next_recipe(client, &cursor, &recipe))
        VX_ASSERT(vx_client_can_craft(client, recipe.id, false, 2) <= 2);
    if (vx_client_grid_recipe(client, &recipe))
        VX_ASSERT(!*recipe.kind);
}

/* Asks all that a host would for one frame. */
static void look_around(const fuzz_visitor *visitor) {
    const vx_client *client = visitor->client;
    vx_client_player player;
    if (vx_client_get_player(client, &player)) {
        VX_ASSERT(is_finite(player.feet) && is_finite(player.eye));
        vx_client_block(client, (int32_t[]){(int32_t)player.feet[0], -1, 0}, NULL);
    }
    size_t cursor = 0;
    for (vx_client_actor actor; vx_client_next_actor(client, &cursor, &actor);) {
        VX_ASSERT(is_finite(actor.feet) && isfinite(actor.tick));
        VX_ASSERT(is_text(actor.model) && is_text(actor.animation));
        vx_client_dropped dropped;
        VX_ASSERT(!vx_client_get_dropped(client, actor.id, &dropped) || is_text(dropped.item));
        vx_client_name_tag tag;
        VX_ASSERT(!vx_client_get_name_tag(client, &actor, &tag) || is_text(tag.text));
        const char *health = vx_client_property(client, actor.id, "base:health.health");
        VX_ASSERT(!health || is_text(health));
    }
    cursor = 0;
    for (vx_client_hud hud; vx_client_next_hud(client, &cursor, &hud);)
        VX_ASSERT(hud.anchor <= VX_HUD_BOTTOM_RIGHT && is_text(hud.text));
    cursor = 0;
    for (const vx_client_block_text *face; (face = vx_client_next_block_text(client, &cursor));)
        VX_ASSERT(is_text(face->text) &&
                  vx_client_find_block_text(client, face->at, face->side) == face);
    VX_ASSERT(is_text(vx_client_world_name(client)) && is_text(vx_client_server_name(client)));
    look_at_ui(client);
    look_at_items(client);
    VX_ASSERT(vx_client_idle_ms(client, visitor->now_ms) <= VX_STEP_MS);
}

static void play(vx_bytes input, bool keeps_files) {
    fuzz_visitor visitor = {.keeps_files = keeps_files, .on_event = check_event};
    fuzz_visitor_connect(&visitor);
    for (vx_bytes piece;
         visitor.now_ms < (uint64_t)MAX_STEPS * VX_STEP_MS && fuzz_take_piece(&input, &piece);) {
        const uint8_t move = fuzz_take_byte(&piece);
        if (move == FUZZ_RECONNECT)
            fuzz_visitor_connect(&visitor);
        else if (move == FUZZ_OTHER)
            fuzz_visitor_act(&visitor);
        else if (move != FUZZ_WAIT)
            fuzz_wire_play(&visitor.server, move, piece);
        for (int step = fuzz_take_byte(&piece) % 8; move == FUZZ_WAIT && step >= 0; step--) {
            fuzz_visitor_step(&visitor);
            look_around(&visitor);
        }
    }
    fuzz_visitor_step(&visitor);
    look_around(&visitor);
    fuzz_visitor_close(&visitor);
}

static void run_visit(vx_bytes input) {
    play(input, false);
}

static void sow_visit(void) {
    vx_writer seed = {0};
    fuzz_overhear_visit(VX_FROM_SERVER, false, &seed);
    vx_writer packet = {0};
    vx_write_member(&packet, &(vx_member_packet){"lobby"});
    fuzz_write_packet(&seed, vx_writer_bytes(&packet));
    packet.size = 0;
    vx_write_transfer(&packet,
                      &(vx_transfer_packet){1, "red", "[::1]:1", {(uint8_t[32]){7}, VX_KEY_SIZE}});
    fuzz_write_packet(&seed, vx_writer_bytes(&packet));
    vx_writer_free(&packet);
    fuzz_write_move(&seed, VX_PACKET_GOODBYE, vx_text_bytes("\6kicked\3bye"));
    fuzz_seed_written(&seed);
}

static void run_visits_with_files(vx_bytes input) {
    play(input, true);
}

static void sow_visits_with_files(void) {
    vx_writer seed = {0};
    fuzz_overhear_visit(VX_FROM_SERVER, true, &seed);
    fuzz_seed_written(&seed);
}

/* The input is the file without its checksum. */
static void run_chunk_cache(vx_bytes input) {
    static const vx_public_key server;
    char key[VX_KEY_TEXT_SIZE], *name = vx_format("cache/%s", vx_public_key_text(&server, key));
    vx_writer file = {0};
    vx_write_raw(&file, input.data, input.size);
    vx_write_u64(&file, vx_key_bytes(file.data, file.size).low);
    fuzz_write_file(name, vx_writer_bytes(&file));
    vx_chunk_store store = {0};
    vx_chunk_store_open(&store, fuzz_path("cache"), &server);
    VX_ASSERT(vx_chunk_store_get(&store, vx_i3(1, 0, 0)).size <= input.size);
    VX_ASSERT(store.bytes <= VX_CHUNK_STORE_BYTES && !store.changed);
    FUZZ_OK(vx_chunk_store_close(&store));
    vx_writer_free(&file);
    free(name);
}

static void sow_chunk_cache(void) {
    static const uint8_t file[] = "VXCC\1\0\0\0\2\0\0\3abc\1\1\1\1d";
    fuzz_seed((vx_bytes){file, sizeof file - 1});
}

/* The next two are also within packets, and are much quicker alone. */
static void run_voxels(vx_bytes input) {
    enum { TYPES = 1000 };
    vx_voxels voxels, again;
    if (!FUZZ_ACCEPTS(vx_voxels_decode(input, TYPES, &voxels)))
        return;
    vx_writer encoded = {0};
    vx_voxels_encode(&voxels, &encoded);
    FUZZ_OK(vx_voxels_decode(vx_writer_bytes(&encoded), TYPES, &again));
    for (unsigned i = 0; i < VX_CHUNK_VOLUME; i += 7) {
        const vx_block block = vx_voxels_get(&voxels, i);
        VX_ASSERT(vx_block_type_number(block) < TYPES && block == vx_voxels_get(&again, i));
        VX_ASSERT(vx_block_orientation(block) < VX_ORIENTATIONS);
    }
    vx_writer_free(&encoded);
    vx_voxels_free(&again);
    vx_voxels_free(&voxels);
}

static void sow_voxels(void) {
    for (unsigned kinds = 0; kinds < 600; kinds = kinds * 4 + 1) {
        vx_voxels voxels = {0};
        for (unsigned i = 0; i < kinds; i++)
            vx_voxels_set(&voxels, i * 3, vx_block_make((uint16_t)(1 + i), i % VX_ORIENTATIONS));
        vx_writer seed = {0};
        vx_voxels_encode(&voxels, &seed);
        fuzz_seed_written(&seed);
        vx_voxels_free(&voxels);
    }
}

static void run_field_cell(vx_bytes input) {
    vx_field_cell *cell;
    if (!FUZZ_ACCEPTS(vx_field_cell_decode(input, &cell)))
        return;
    for (int32_t at = 0; at < VX_UNITS_PER_CHUNK; at += VX_UNITS_PER_CHUNK / 15) {
        const vx_vec3 pull = vx_field_cell_sample(cell, vx_i3(at, at, at));
        VX_ASSERT(isfinite(vx_v3_dot(pull, pull)));
    }
    free(cell);
}

static void sow_field_cell(void) {
    static const vx_ivec3 values[VX_CHUNK_VOLUME] = {{{1, -2, 300}}, {{4000, 5, -6}}};
    for (int parts = 0; parts < 4; parts++) {
        vx_field_cell *cell =
            vx_field_cell_create(values[0], parts & 1 ? values : NULL, parts & 2 ? values : NULL);
        vx_writer seed = {0};
        vx_field_cell_encode(cell, &seed);
        fuzz_seed_written(&seed);
        free(cell);
    }
}

const fuzz_target fuzz_client_target = {
    "client",
    .max_size = 16000,
    .quick_mutations = 1500,
    .decoders = {{run_visit, sow_visit},
                 {run_visits_with_files, sow_visits_with_files},
                 {run_chunk_cache, sow_chunk_cache},
                 {run_voxels, sow_voxels},
                 {run_field_cell, sow_field_cell}},
};
