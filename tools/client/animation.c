#include "client/animation.h"

#include "client/state.h"
#include "core/text.h"

vx_err vx_client_on_model(vx_client *client, const vx_packet *packet) {
    if (packet->model.number == 0 || packet->model.number > client->models.count + 1)
        return vx_fail(VX_ERR_INVALID, "model %u is not the next", packet->model.number);
    vx_model_names names = {0};
    vx_text_copy(names.id, sizeof names.id, packet->model.id);
    vx_reader reader = vx_reader_of(packet->model.states);
    while (vx_reader_left(&reader) && !reader.failure) {
        if (names.state_count == VX_MAX_STATES)
            return vx_fail(VX_ERR_LIMIT, "it has more than %d states", VX_MAX_STATES);
        vx_read_string(&reader, names.states[names.state_count++], VX_ANIMATION_NAME_SIZE);
    }
    VX_TRY(vx_reader_check(&reader));
    if (packet->model.number > client->models.count)
        vx_array_push(&client->models, names);
    else
        client->models.items[packet->model.number - 1] = names;
    vx_client_announce_animations(client);
    return VX_OK;
}

static const vx_model_names *names_of(const vx_client *client, const vx_playback *playback) {
    bool known = playback->model > 0 && playback->model <= client->models.count;
    return known ? &client->models.items[playback->model - 1] : NULL;
}

void vx_client_announce_animation(vx_client *client, vx_seen_actor *actor) {
    const vx_playback *playback = &vx_actors_newest_pose(&client->actors, actor)->animation;
    if (vx_animation_key(playback) == actor->announced_animation)
        return;
    const vx_model_names *names = names_of(client, playback);
    if (!names)
        return;
    actor->announced_animation = vx_animation_key(playback);
    vx_client_emit(client, (vx_client_event){.kind = VX_EVENT_ANIMATION,
                                             .actor = actor->id,
                                             .name = names->states[playback->now.state],
                                             .text = names->id});
}

void vx_client_announce_animations(vx_client *client) {
    client->actors.states_changed = false;
    if (!client->def.on_event)
        return;
    VX_EACH (actor, &client->actors.by_handle)
        if (*actor)
            vx_client_announce_animation(client, *actor);
}

void vx_client_name_animation(const vx_client *client, vx_client_actor *actor) {
    const vx_model_names *names = names_of(client, actor->playback);
    actor->model = names ? names->id : "";
    actor->animation = names ? names->states[actor->playback->now.state] : "";
}
