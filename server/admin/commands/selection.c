/* Commands that select, pick and fly: they change the editor, and not the world. */
#include <inttypes.h>
#include <strings.h>

#include "core/number.h"
#include "core/text.h"
#include "server/admin/commands/actor_arguments.h"
#include "server/admin/commands/editing.h"
#include "world/level/describe.h"

enum { PICK_RADIUS = 4, MAX_PICK_RADIUS = VX_CHUNK_SIDE };

static json_t *triple_json(vx_ivec3 triple) {
    return json_pack("[iii]", triple.x, triple.y, triple.z);
}

static vx_ivec3 selection_size(const vx_selection *selection) {
    return vx_i3_add(vx_i3_sub(selection->high, selection->low), vx_i3(1, 1, 1));
}

static json_t *selection_json(const vx_selection *selection) {
    return json_pack("{so so so}", "low", triple_json(selection->low), "high",
                     triple_json(selection->high), "size", triple_json(selection_size(selection)));
}

/* The commands of the caller's edits, the next to be taken first. */
static json_t *history_json(const vx_call *call, bool undone) {
    json_t *list = json_array();
    VX_EACH (edit, &vx_call_editor(call)->history.edits)
        if ((*edit)->author == vx_call_author(call) && (*edit)->undone == undone &&
            (*edit)->world == call->game->record->number)
            json_array_insert_new(list, undone ? json_array_size(list) : 0,
                                  json_string((*edit)->command));
    return list;
}

vx_err vx_command_editor(vx_call *call) {
    const vx_selection *selection = vx_call_selection(call);
    json_t *state =
        json_pack("{so? so? so? sb so so}", "selection",
                  selection->selected ? selection_json(selection) : NULL, "clipboard",
                  selection->clipboard ? triple_json(selection->clipboard->size) : NULL, "picked",
                  selection->picked ? json_integer((json_int_t)selection->picked) : NULL, "flying",
                  vx_call_in_chat(call) && vx_call_avatar(call)->inputs.flying, "undo",
                  history_json(call, false), "redo", history_json(call, true));
    vx_call_say_fields(call, state);
    return vx_call_answer(call, state);
}

vx_err vx_command_select(vx_call *call) {
    vx_ivec3 low, high;
    VX_TRY(vx_arg_box(call, &low, &high));
    VX_TRY(vx_fill_check_box(low, high));
    vx_selection *selection = vx_call_selection(call);
    selection->selected = true;
    selection->low = low;
    selection->high = high;
    const vx_ivec3 size = selection_size(selection);
    vx_call_say(call, "selected %d x %d x %d blocks", size.x, size.y, size.z);
    return vx_call_answer(call, selection_json(selection));
}

vx_err vx_command_deselect(vx_call *call) {
    vx_selection *selection = vx_call_selection(call);
    selection->selected = false;
    selection->picked = 0;
    vx_call_say(call, "nothing is selected or picked");
    return vx_call_answer(call, json_object());
}

static vx_err answer_picked(vx_call *call, const vx_actor *actor) {
    vx_call_selection(call)->picked = actor->id;
    vx_call_say(call, "picked %" PRIu64 ", a %s", actor->id, actor->type->id.text);
    return vx_call_answer(call, json_pack("{sI ss so}", "id", (json_int_t)actor->id, "class",
                                          actor->type->id.text, "position",
                                          vx_pos_json(actor->motion.position)));
}

vx_err vx_command_pick(vx_call *call) {
    vx_actor *actor;
    VX_TRY(vx_arg_actor(call, &actor));
    return answer_picked(call, actor);
}

/* Waits for the chunk and its neighbours. Damaged ones are skipped. */
static vx_err await_surroundings(vx_call *call, vx_ivec3 centre) {
    bool loaded = true;
    for (int i = 0; i < 27; i++) {
        const vx_ivec3 chunk = vx_i3_add(centre, vx_i3(i % 3 - 1, i / 3 % 3 - 1, i / 9 - 1));
        vx_call_hold_chunk(call, chunk);
        loaded &= vx_loader_check(call->game->loader, chunk) != VX_ERR_NOT_LOADED;
    }
    return loaded ? VX_OK : vx_call_wait(call, "chunks to load");
}

vx_err vx_command_pick_near(vx_call *call) {
    vx_pos at = {0};
    double radius = PICK_RADIUS;
    VX_TRY(vx_arg_pos(call, &at));
    VX_TRY(vx_arg_float(call, 0, MAX_PICK_RADIUS, &radius));
    VX_TRY(await_surroundings(call, at.chunk));
    vx_level_search(vx_game_level(call->game), at, (float)radius, &call->game->nearby);
    const vx_actor *nearest = NULL;
    float least = INFINITY;
    VX_EACH (each, &call->game->nearby) {
        const vx_actor *actor = *each;
        const float distance = vx_v3_length(vx_pos_delta(at, actor->motion.position));
        const bool nearer =
            !nearest || distance < least || (distance == least && actor->id < nearest->id);
        if (nearer && !actor->possessed) {
            nearest = actor;
            least = distance;
        }
    }
    if (!nearest)
        return vx_fail(VX_ERR_NOT_FOUND, "there is no actor within %s m", VX_NUMBER(radius));
    return answer_picked(call, nearest);
}

static vx_err take_flyer(vx_call *call, vx_avatar **flyer) {
    const char *name = vx_arg_word(call);
    *flyer = vx_call_avatar(call);
    if (!name)
        return *flyer ? VX_OK : vx_fail(VX_ERR_USAGE, "name a player: fly on|off PLAYER");
    *flyer = vx_avatar_named(&call->game->common->avatars, name);
    if (!*flyer || (*flyer)->state != VX_AVATAR_PLAYING)
        return vx_fail(VX_ERR_NOT_FOUND, "no player called \"%.64s\" is online", name);
    if (vx_call_by_player(call) && vx_call_avatar(call) != *flyer)
        return vx_fail(VX_ERR_REFUSED, "only the operator can do that to another player");
    return VX_OK;
}

vx_err vx_command_fly(vx_call *call) {
    const char *state = vx_arg_word(call);
    bool flying = false;
    if (state && vx_parse_bool(state, &flying))
        return vx_context(VX_ERR_USAGE, "STATE");
    vx_avatar *flyer;
    VX_TRY(take_flyer(call, &flyer));
    if (!state)
        flying = !flyer->inputs.flying;
    const char *name = flyer->identity.name;
    if (flying && !vx_may(call->accounts, &flyer->identity, "edit"))
        return vx_fail(VX_ERR_REFUSED, "%s needs the permission \"edit\" to fly", name);
    flyer->inputs.flying = flying;
    vx_call_say(call, "%s %s", name, flying ? "flies" : "walks");
    return vx_call_answer(call, json_pack("{ss sb}", "name", name, "flying", flying));
}
