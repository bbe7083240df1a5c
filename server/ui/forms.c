#include "server/ui/forms.h"

#include "server/game/events.h"
#include "server/game/windows.h"
#include "world/components/body.h"

void vx_form_destroy(vx_form *form) {
    VX_EACH (element, &form->elements)
        free((void *)element->packet.text.data);
    vx_array_free(&form->elements);
    free(form);
}

vx_form_element *vx_form_find(const vx_form *form, const char *name) {
    VX_EACH (element, &form->elements)
        if (*name && strcmp(element->packet.name, name) == 0)
            return element;
    return NULL;
}

vx_err vx_form_check(const vx_form *form) {
    size_t bytes = strlen(form->title), inventories = 0;
    VX_EACH (element, &form->elements) {
        const vx_form_element_packet *packet = &element->packet;
        if (packet->name[0] && vx_form_find(form, packet->name) != element)
            return vx_fail(VX_ERR_EXISTS, "two elements have the name \"%s\"", packet->name);
        if (packet->kind == VX_FORM_SLOTS &&
            (strcmp(packet->name, "main") == 0 || strcmp(packet->name, "craft") == 0))
            return vx_fail(VX_ERR_EXISTS,
                           "slots cannot be named \"%s\", as the player's own inventory is",
                           packet->name);
        bytes += strlen(packet->label) + packet->text.size;
        inventories += packet->kind == VX_FORM_SLOTS;
    }
    if (bytes > VX_MAX_FORM_BYTES)
        return vx_fail(VX_ERR_LIMIT, "the form's texts have %zu bytes; the limit is %d", bytes,
                       VX_MAX_FORM_BYTES);
    if (inventories > VX_MAX_WINDOWS - VX_HANDLE_GRID)
        return vx_fail(VX_ERR_LIMIT, "a form may show %d inventories",
                       VX_MAX_WINDOWS - VX_HANDLE_GRID);
    return VX_OK;
}

void vx_form_note_change(vx_form *form, vx_form_element *element) {
    element->changed_in = ++form->revision;
}

/* ---- Whether it may stay open ---- */

static bool is_near(vx_pos eye, vx_pos centre, vx_vec3 half_size, double reach) {
    vx_vec3 gap = vx_pos_delta(eye, centre);
    for (int axis = 0; axis < 3; axis++)
        gap.v[axis] = VX_MAX(fabsf(gap.v[axis]) - half_size.v[axis], 0);
    return vx_v3_length(gap) <= (float)reach + VX_FORM_REACH_MARGIN;
}

/* Whether this step's latest change of the block was a swap. */
static bool was_swapped(const vx_world *world, vx_ivec3 at) {
    vx_reader notes = vx_reader_of(vx_writer_bytes(&world->change_notes));
    bool swapped = false;
    for (size_t i = 0; i < world->changes.count; i++) {
        const vx_change_note note = vx_change_note_take(&notes, i);
        if (vx_i3_equal(world->changes.items[i].at, at))
            swapped = note.swapped;
    }
    return swapped;
}

/* False once it has been replaced or unloaded. */
static bool follow_block(const vx_world *world, vx_form *form) {
    vx_block present;
    if (!vx_world_block(world, form->at, &present) ||
        (present != form->block && !was_swapped(world, form->at)))
        return false;
    form->block = present;
    return true;
}

static bool is_actor_near(const vx_game *game, vx_pos eye, const vx_actor *actor) {
    if (!actor || actor->state == VX_ACTOR_DOOMED || vx_game_of(actor) != game)
        return false;
    const vx_body *body = vx_body_of(vx_game_level(game), actor);
    const vx_physique *physique = body ? &body->physique : &(vx_physique){0};
    return is_near(eye, vx_motion_centre(physique, &actor->motion),
                   vx_motion_half_size(physique, &actor->motion),
                   (double)*game->settings->touch_reach);
}

static bool may_be_open(vx_form *form) {
    const vx_game *game = form->avatar->game;
    const vx_actor *player = vx_actor_deref(form->avatar->actor);
    const vx_body *body = player ? vx_body_of(vx_game_level(game), player) : NULL;
    if (!body || !form->avatar->announced || form->avatar->respawning)
        return false;
    VX_EACH (element, &form->elements)
        if (element->packet.inventory &&
            !vx_window_find(&form->avatar->belongings, element->packet.inventory))
            return false;
    const vx_pos eye = vx_motion_eye(&body->physique, &player->motion);
    if (form->place == VX_FORM_AT_ACTOR)
        return is_actor_near(game, eye, vx_actor_deref(form->actor));
    return form->place == VX_FORM_ANYWHERE ||
           (follow_block(game->world, form) &&
            is_near(eye, vx_pos_of_block_centre(form->at), vx_v3(0.5f, 0.5f, 0.5f),
                    (double)*game->settings->reach));
}

/* ---- Opening and closing ---- */

static void close_windows(const vx_form *form) {
    VX_EACH (element, &form->elements)
        if (element->packet.inventory)
            vx_window_close(&form->avatar->belongings, element->packet.inventory);
}

static bool open_windows(const vx_game *game, vx_form *form) {
    VX_EACH (element, &form->elements) {
        if (element->packet.kind != VX_FORM_SLOTS)
            continue;
        vx_inventory *inventory =
            vx_inventory_find(&vx_game_items(game)->inventories, element->inventory);
        if (!inventory || vx_window_open(&form->avatar->belongings, element->packet.name, inventory,
                                         element->access, &element->packet.inventory)) {
            close_windows(form);
            return false;
        }
    }
    return true;
}

static void take_out(vx_forms *forms, const vx_form *form) {
    vx_map_remove(&forms->by_avatar, vx_key_number(form->avatar->id.slot));
    close_windows(form);
}

void vx_form_close(vx_forms *forms, vx_form *form, bool leaving) {
    take_out(forms, form);
    form->host->closed(form, leaving);
    vx_form_destroy(form);
}

void vx_form_close_any(vx_forms *forms, const vx_avatar *avatar, bool leaving) {
    vx_form *form = vx_form_of(forms, avatar);
    if (form)
        vx_form_close(forms, form, leaving);
}

bool vx_form_open(vx_forms *forms, vx_avatar *avatar, vx_form *form) {
    form->avatar = avatar;
    if (form->place == VX_FORM_AT_BLOCK)
        vx_world_block(avatar->game->world, form->at, &form->block);
    if (!may_be_open(form))
        return false;
    vx_form_close_any(forms, avatar, false);
    if (!open_windows(avatar->game, form))
        return false;
    form->number = (uint32_t)(forms->opened++ % UINT32_MAX) + 1;
    VX_EACH (element, &form->elements) {
        element->packet.form = form->number;
        element->packet.index = (uint8_t)(element - form->elements.items);
    }
    vx_map_put(&forms->by_avatar, vx_key_number(avatar->id.slot), form);
    return true;
}

void vx_forms_step(vx_forms *forms) {
    if (!forms->by_avatar.count)
        return;
    forms->scratch.count = 0;
    VX_MAP_EACH (entry, &forms->by_avatar)
        if (!may_be_open(entry->value))
            vx_array_push(&forms->scratch, entry->value);
    VX_EACH (form, &forms->scratch)
        vx_form_close(forms, *form, false);
}

void vx_forms_free(vx_forms *forms) {
    VX_ASSERT(!forms->by_avatar.count);
    vx_map_free(&forms->by_avatar);
    vx_array_free(&forms->scratch);
}

/* ---- Answers ---- */

static vx_err read_value(vx_reader *reader, const vx_form_element_packet *element,
                         vx_form_value *value) {
    if (element->kind == VX_FORM_FIELD) {
        value->text = vx_read_blob(reader, SIZE_MAX);
        VX_TRY(vx_reader_check(reader));
        return vx_check_field_text(value->text, element->max, element->size);
    }
    if (element->kind != VX_FORM_CHOICE && element->kind != VX_FORM_TOGGLE)
        return vx_fail(VX_ERR_REFUSED, "it takes no value");
    value->number = vx_read_u8(reader);
    VX_TRY(vx_reader_check(reader));
    const uint32_t options = element->kind == VX_FORM_CHOICE ? vx_count_lines(element->text) : 2;
    return value->number < options ? VX_OK
                                   : vx_fail(VX_ERR_REFUSED, "it has no option %u", value->number);
}

static vx_err read_values(const vx_form *form, vx_bytes sent, vx_form_value *values) {
    VX_EACH (element, &form->elements)
        values[element->packet.index] =
            (vx_form_value){element->packet.text, element->packet.value};
    size_t lowest = 0;
    for (vx_reader reader = vx_reader_of(sent); vx_reader_left(&reader);) {
        const size_t index = vx_read_u8(&reader);
        if (index >= form->elements.count)
            return vx_fail(VX_ERR_REFUSED, "the form has no element %zu", index);
        if (index < lowest)
            return vx_fail(VX_ERR_REFUSED, "element %zu is out of order", index);
        VX_TRY(vx_context(read_value(&reader, &form->elements.items[index].packet, &values[index]),
                          "element %zu", index));
        lowest = index + 1;
    }
    return VX_OK;
}

vx_err vx_form_answer(vx_forms *forms, vx_avatar *avatar, const vx_form_answer_packet *answer) {
    vx_game *game = avatar->game;
    VX_TRY(vx_events_count_message(game, avatar));
    vx_form *form = vx_form_of(forms, avatar);
    if (!form || form->number != answer->form || !may_be_open(form))
        return vx_fail(VX_ERR_REFUSED, "that form is not open");
    const vx_form_element_packet *button =
        answer->button < form->elements.count ? &form->elements.items[answer->button].packet : NULL;
    if (!button || button->kind != VX_FORM_BUTTON)
        return vx_fail(VX_ERR_REFUSED, "the form has no such button");
    if (button->disabled)
        return vx_fail(VX_ERR_REFUSED, "the button is disabled");
    vx_form_value values[VX_MAX_FORM_ELEMENTS];
    VX_TRY(read_values(form, answer->values, values));
    VX_TRY(form->host->may_answer(form));

    take_out(forms, form);
    vx_level_lock(vx_game_level(game));
    const vx_err err = form->host->answered(form, answer->button, values);
    vx_form_destroy(form);
    return vx_events_unlock(game, err);
}
