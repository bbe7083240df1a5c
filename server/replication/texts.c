#include "server/replication/texts.h"

/* A client that is this far behind gets the chunk again later, as for changes of blocks. */
enum { MAX_QUEUED_FOR_TEXTS = 2 * VX_SEND_WINDOW };

_Static_assert((int)VX_MAX_BLOCK_TEXT == VX_MAX_FACE_TEXT &&
                   (int)VX_MAX_BLOCK_TEXTS == VX_MAX_CHUNK_TEXTS,
               "the protocol has the world's limits");

/* Without a datum, it removes the text. */
static void write_text(vx_writer *out, vx_ivec3 at, vx_side side, const vx_datum *datum) {
    vx_block_text_packet packet = {.at = at, .side = (uint8_t)side};
    if (datum && !datum->damaged) {
        const vx_face_text text = vx_datum_face_text(datum->value);
        packet.colour = text.colour;
        memcpy(packet.text, text.text, sizeof packet.text);
    }
    vx_write_block_text(out, &packet);
}

static void send_changes_of(vx_replication *replication, const vx_scene *scene, vx_ivec3 at,
                            uintptr_t sides, bool removals) {
    const vx_block_data *data = &scene->game->active_blocks.data;
    const vx_ivec3 chunk = vx_chunk_of_block(at);
    const vx_viewer_list *viewers = vx_viewer_map_at(&scene->viewer_map, chunk);
    const bool loaded = vx_world_chunk(data->world, chunk);
    vx_writer *packets = vx_replication_scratch(replication);
    for (vx_side side = 0; viewers && side < VX_SIDE_COUNT; side++) {
        const vx_datum *datum = vx_block_data_find(data, at, VX_DATUM_TEXT, vx_face_names[side]);
        if (sides >> side & 1 && !datum == removals)
            write_text(packets, at, side, datum);
    }
    for (size_t i = 0; packets->size && viewers && i < viewers->count; i++) {
        vx_viewer *viewer = viewers->items[i];
        if (!viewer->view.texts || !vx_view_was_sent(&viewer->view, chunk) ||
            (!removals && vx_view_texts_are_due(&viewer->view, chunk)))
            continue;
        if (!loaded || vx_viewer_queued(viewer) > MAX_QUEUED_FOR_TEXTS)
            vx_view_mark_unsent(&viewer->view, chunk);
        else
            vx_write_raw(vx_viewer_outbox(viewer), packets->data, packets->size);
    }
}

void vx_texts_send_changes(vx_replication *replication, vx_game *game) {
    vx_map *changed = &game->active_blocks.data.changed_texts;
    if (!changed->count)
        return;
    const vx_scene *scene = vx_scene_in(replication, game->slot);
    /* Removals go first, so that a client never holds more than the limit. */
    for (int removals = 1; scene && removals >= 0; removals--)
        VX_MAP_EACH (entry, changed)
            send_changes_of(replication, scene, vx_ivec3_of_key(entry->key),
                            (uintptr_t)entry->value, removals);
    vx_map_free(changed);
}

static void send_chunk(vx_viewer *viewer, const vx_chunk_data *chunk) {
    size_t left = VX_MAX_BLOCK_TEXTS;
    VX_MAP_EACH (entry, &chunk->blocks)
        for (const vx_datum *datum = entry->value; datum && left; datum = datum->next)
            if (datum->kind == VX_DATUM_TEXT) {
                write_text(vx_viewer_outbox(viewer), datum->at, vx_face_named(datum->name), datum);
                left--;
            }
}

void vx_texts_send_due(vx_viewer *viewer) {
    vx_view *view = &viewer->view;
    size_t done = 0;
    /* They go before further chunks, and count toward the same rate. */
    for (; done < view->texts_due.count && view->byte_credit > -VX_SEND_WINDOW &&
           vx_viewer_queued(viewer) < VX_SEND_WINDOW;
         done++) {
        const vx_ivec3 at = view->texts_due.items[done];
        const vx_chunk_data *chunk = vx_chunk_data_of(view->texts, at);
        const size_t before = vx_viewer_outbox(viewer)->size;
        if (!vx_view_was_sent(view, at))
            continue;
        if (!vx_world_chunk(viewer->scene->game->world, at))
            vx_view_mark_unsent(view, at);
        else if (chunk)
            send_chunk(viewer, chunk);
        view->byte_credit -= (int64_t)(vx_viewer_outbox(viewer)->size - before);
    }
    view->texts_due.count -= done;
    memmove(view->texts_due.items, view->texts_due.items + done,
            view->texts_due.count * sizeof(vx_ivec3));
}
