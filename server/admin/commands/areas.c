/* Protected areas. Their owners need no permission to manage them. */
#include "core/text.h"
#include "server/admin/commands/table.h"
#include "server/command/people.h"
#include "server/command/rows.h"
#include "server/game/protection.h"
#include "server/game/saving.h"

enum { EFFORT_OF_A_LOOK = 100, EFFORT_OF_A_ROW = 25000 };

static bool manages_all(const vx_call *call) {
    return vx_call_may(call, "areas");
}

static bool is_own(const vx_call *call, const vx_area *area) {
    return vx_call_by_player(call) && area->owner.number == call->caller.number;
}

static vx_area_member member_of(uint32_t number, const char *name) {
    vx_area_member member = {.number = number};
    vx_text_copy(member.name, sizeof member.name, name);
    return member;
}

static json_t *describe(vx_call *call, const vx_area *area) {
    const vx_ivec3 low = area->box.low, high = area->box.high;
    json_t *trusted = json_array();
    vx_writer names = {0};
    for (size_t i = 0; i < area->trusted_count; i++) {
        const char *before = i ? ", " : "; trusted: ", *name = area->trusted[i].name;
        vx_write_raw(&names, before, strlen(before));
        vx_write_raw(&names, name, strlen(name));
        json_array_append_new(trusted, json_string(name));
    }
    vx_write_u8(&names, '\0');
    vx_call_say(call, "%s: %d %d %d to %d %d %d, owned by %s%s", area->name, low.x, low.y, low.z,
                high.x, high.y, high.z, area->owner.number ? area->owner.name : "the server",
                (const char *)names.data);
    vx_writer_free(&names);
    if (area->damaged)
        vx_call_say(call,
                    "%s is damaged, and closes the world until it is created again or deleted",
                    area->name);
    return json_pack("{ss s[iii] s[iii] ss? so sb}", "area", area->name, "low", low.x, low.y, low.z,
                     "high", high.x, high.y, high.z, "owner",
                     area->owner.number ? area->owner.name : NULL, "trusted", trusted, "damaged",
                     area->damaged);
}

static vx_err answer_saved(vx_call *call, const vx_area *area) {
    vx_area_save(&call->game->areas, area);
    return vx_call_answer_when_durable(call, describe(call, area));
}

/* One that the caller may change. */
static vx_err arg_area(vx_call *call, vx_area **area) {
    const char *name = vx_arg_word(call);
    *area = vx_area_named(&call->game->areas, name);
    if (!*area)
        return vx_fail(VX_ERR_NOT_FOUND, "there is no area \"%.64s\"; \"area list\" has yours",
                       name);
    if (is_own(call, *area))
        return vx_saving_check_room(call->game);
    call->acts_as_admin = manages_all(call);
    return vx_context(vx_call_check_permission(call, "areas"), "%s is not yours", (*area)->name);
}

/* The limits on those who have only the permission "claim". */
static vx_err check_claim(const vx_call *call, const vx_area *area) {
    const vx_settings *settings = call->game->settings;
    const int64_t max_side = *settings->max_area_side;
    if (!is_own(call, area))
        return vx_context(vx_call_check_permission(call, "areas"), "OWNER");
    for (int axis = 0; axis < 3; axis++)
        if ((int64_t)area->box.high.v[axis] - area->box.low.v[axis] >= max_side)
            return vx_fail(VX_ERR_LIMIT, "a side may be %d blocks long", (int)max_side);
    if (vx_is_near_spawn(call->game, area->box))
        return vx_fail(VX_ERR_REFUSED, "that is too near the spawn");
    int64_t owned = 0;
    VX_EACH (other, &call->game->areas.all) {
        if ((*other)->damaged)
            return vx_fail(VX_ERR_REFUSED, "an admin must first mend the damaged area %s",
                           (*other)->name);
        if (!is_own(call, *other) && vx_block_boxes_overlap((*other)->box, area->box))
            return vx_fail(VX_ERR_REFUSED, "that overlaps the area %s", (*other)->name);
        owned += is_own(call, *other);
    }
    if (owned >= *settings->areas_per_player)
        return vx_fail(VX_ERR_LIMIT, "you may own %d areas", (int)*settings->areas_per_player);
    return vx_saving_check_room(call->game);
}

static vx_err arg_new_name(vx_call *call, char name[VX_AREA_NAME_SIZE]) {
    const char *word = vx_arg_word(call);
    vx_text_copy(name, VX_AREA_NAME_SIZE, word);
    vx_text_fold(name);
    if (!*word || strspn(name, VX_NAME_LETTERS) != strlen(word))
        return vx_fail(VX_ERR_USAGE, "NAME: use 1 to %d of a-z, 0-9, _ and -",
                       VX_AREA_NAME_SIZE - 1);
    const vx_area *namesake = vx_area_named(&call->game->areas, name);
    if (namesake && !namesake->damaged)
        return vx_fail(VX_ERR_EXISTS, "the area %s exists already", name);
    return VX_OK;
}

vx_err vx_command_area_create(vx_call *call) {
    vx_area area = {0};
    vx_person owner = {0};
    VX_TRY(arg_new_name(call, area.name));
    VX_TRY(vx_arg_box(call, &area.box.low, &area.box.high));
    VX_TRY(vx_arg_person(call, &owner));
    area.owner = owner.number || !call->caller.has_key
                     ? member_of(owner.number, owner.name)
                     : member_of(call->caller.number, call->caller.name);
    call->acts_as_admin = manages_all(call);
    if (!manages_all(call) && !call->caller.has_key)
        return vx_fail(VX_ERR_REFUSED, "only a player can claim an area");
    if (!manages_all(call))
        VX_TRY(check_claim(call, &area));
    area.at_spawn = vx_is_near_spawn(call->game, area.box);
    vx_area *damaged = vx_area_named(&call->game->areas, area.name);
    if (damaged)
        vx_area_delete(&call->game->areas, damaged);
    else if (call->game->areas.all.count >= VX_MAX_AREAS)
        return vx_fail(VX_ERR_LIMIT, "a world may have %d areas", VX_MAX_AREAS);
    vx_area_add(&call->game->areas, &area);
    return vx_call_answer_when_durable(call, describe(call, &area));
}

vx_err vx_command_area_delete(vx_call *call) {
    vx_area *area;
    VX_TRY(arg_area(call, &area));
    json_t *answer = json_pack("{ss}", "area", area->name);
    vx_call_say(call, "deleted the area %s", area->name);
    vx_area_delete(&call->game->areas, area);
    return vx_call_answer_when_durable(call, answer);
}

static vx_err arg_whole_area(vx_call *call, vx_area **area) {
    VX_TRY(arg_area(call, area));
    if ((*area)->damaged)
        return vx_fail(VX_ERR_REFUSED, "%s is damaged; create it again, or delete it",
                       (*area)->name);
    return VX_OK;
}

static vx_err set_trust(vx_call *call, bool trusted) {
    vx_area *area;
    vx_person person = {0};
    VX_TRY(arg_whole_area(call, &area));
    VX_TRY(vx_arg_person(call, &person));
    size_t place = 0;
    while (place < area->trusted_count && area->trusted[place].number != person.number)
        place++;
    const bool listed = place < area->trusted_count;
    if (!trusted && !listed)
        return vx_fail(VX_ERR_NOT_FOUND, "%s is not trusted there", person.name);
    if (place == VX_MAX_TRUSTED)
        return vx_fail(VX_ERR_LIMIT, "an area may trust %d players", VX_MAX_TRUSTED);
    if (!trusted)
        area->trusted[place] = area->trusted[--area->trusted_count];
    else if (!listed)
        area->trusted[area->trusted_count++] = member_of(person.number, person.name);
    return answer_saved(call, area);
}

vx_err vx_command_area_trust(vx_call *call) {
    return set_trust(call, true);
}

vx_err vx_command_area_untrust(vx_call *call) {
    return set_trust(call, false);
}

vx_err vx_command_area_give(vx_call *call) {
    vx_area *area;
    vx_person person = {0};
    VX_TRY(arg_whole_area(call, &area));
    VX_TRY(vx_arg_person(call, &person));
    area->owner = member_of(person.number, person.name);
    area->at_spawn = vx_is_near_spawn(call->game, area->box);
    return answer_saved(call, area);
}

typedef struct area_row {
    size_t place; /* in the list of all, unless others have been deleted since */
    char name[VX_AREA_NAME_SIZE];
} area_row;

static vx_err gather_areas(vx_call *call) {
    const vx_areas *areas = &call->game->areas;
    VX_TRY(vx_call_spend(call, areas->all.count * EFFORT_OF_A_LOOK));
    const bool sees_all = manages_all(call);
    for (size_t place = 0; place < areas->all.count; place++) {
        const vx_area *area = areas->all.items[place];
        if (!sees_all && !vx_area_admits(area, call->caller.number))
            continue;
        area_row row = {.place = place};
        memcpy(row.name, area->name, sizeof row.name);
        vx_call_add_row(call, &row);
    }
    return VX_OK;
}

static json_t *describe_row(vx_call *call, const void *each) {
    const area_row *row = each;
    const vx_areas *areas = &call->game->areas;
    const vx_area *area = row->place < areas->all.count ? areas->all.items[row->place] : NULL;
    if (!area || strcmp(area->name, row->name) != 0)
        area = vx_area_named(areas, row->name);
    return area && (manages_all(call) || vx_area_admits(area, call->caller.number))
               ? describe(call, area)
               : NULL;
}

vx_err vx_command_area_list(vx_call *call) {
    static const vx_rows_def rows = {.gather = gather_areas,
                                     .row_size = sizeof(area_row),
                                     .describe = describe_row,
                                     .effort = EFFORT_OF_A_ROW,
                                     .if_empty = "none"};
    return vx_call_answer_rows(call, &rows);
}

vx_err vx_command_area_at(vx_call *call) {
    vx_ivec3 at;
    VX_TRY(vx_arg_block_pos(call, &at));
    const vx_area *area = vx_area_in_force(call->game, at);
    if (area)
        return vx_call_answer(call, describe(call, area));
    vx_call_say(call, "none");
    return vx_call_answer(call, json_pack("{sn}", "area"));
}
