#include "server/replication/models.h"

#include "core/text.h"
#include "world/animation/model.h"

enum { MAX_MODELS_PER_SEND = 16 };

void vx_models_send(vx_replication *replication, vx_viewer *viewer) {
    const vx_level *level = vx_game_level(viewer->scene->game);
    uint32_t *sent = &viewer->models_sent;
    size_t end = VX_MIN(level->factory->models.count, *sent + MAX_MODELS_PER_SEND);
    while (*sent < end && vx_viewer_queued(viewer) < VX_SEND_WINDOW) {
        const vx_model *model = level->factory->models.items[*sent];
        vx_writer *states = vx_replication_scratch(replication);
        for (size_t i = 0; model && i < model->machine->state_names.count; i++)
            vx_write_string(states, model->machine->state_names.items[i].text);
        vx_model_packet packet = {.number = ++*sent, .states = vx_writer_bytes(states)};
        vx_text_copy(packet.id, sizeof packet.id, model ? model->id.text : "");
        vx_write_model(vx_viewer_outbox(viewer), &packet);
    }
}
