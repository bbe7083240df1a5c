/* The open form, and what the player has entered in it. */
#include "client/state.h"

_Static_assert((int)VX_ELEMENT_ITEM == (int)VX_FORM_ITEM, "the kinds are those of the packet");

static void free_element(const vx_client_element *element) {
    for (uint32_t i = 0; i < element->option_count; i++)
        free((void *)element->options[i]);
    const void *const owned[] = {element->name, element->label, element->text, element->item,
                                 element->options};
    for (size_t i = 0; i < VX_COUNT(owned); i++)
        free((void *)owned[i]);
}

void vx_seen_form_free(vx_seen_form *form) {
    VX_EACH (element, &form->elements)
        free_element(element);
    vx_array_free(&form->elements);
    free(form->title);
    *form = (vx_seen_form){0};
}

static bool is_open(const vx_seen_form *form) {
    return form->number && form->elements.count == form->expected;
}

/* ---- From the server ---- */

static void announce(vx_client *client) {
    if (is_open(&client->ui.form))
        vx_client_emit(client,
                       (vx_client_event){.kind = VX_EVENT_FORM, .text = client->ui.form.title});
}

/* The form is taken out first, since the host's callback may look for it. */
static void drop_form(vx_client *client) {
    vx_seen_form form = client->ui.form;
    client->ui.form = (vx_seen_form){0};
    if (is_open(&form))
        vx_client_emit(client, (vx_client_event){.kind = VX_EVENT_FORM_CLOSED, .text = form.title});
    vx_seen_form_free(&form);
}

vx_err vx_client_on_form(vx_client *client, const vx_packet *packet) {
    const vx_form_packet *sent = &packet->form;
    if (!sent->form)
        return vx_fail(VX_ERR_INVALID, "its number is 0");
    drop_form(client);
    client->ui.form = (vx_seen_form){sent->form, sent->count, .title = vx_copy_string(sent->title)};
    announce(client);
    return VX_OK;
}

vx_err vx_client_on_form_closed(vx_client *client, const vx_packet *packet) {
    if (packet->form_closed.form == client->ui.form.number)
        drop_form(client);
    return VX_OK;
}

static vx_err check_element(const vx_form_element_packet *sent) {
    if (!vx_message_is_text(sent->text))
        return vx_fail(VX_ERR_INVALID, "its text is not UTF-8");
    if (sent->kind == VX_FORM_FIELD)
        VX_TRY(vx_check_field_text(sent->text, sent->max, sent->size));
    const uint32_t options = sent->kind == VX_FORM_CHOICE ? vx_count_lines(sent->text) : 2;
    const bool has_value = sent->kind == VX_FORM_CHOICE || sent->kind == VX_FORM_TOGGLE;
    if (options > VX_MAX_CHOICE_OPTIONS || (has_value && sent->value >= options) ||
        (sent->kind == VX_FORM_FIELD && sent->size > VX_MAX_FIELD_LINES) ||
        (sent->kind == VX_FORM_SLOTS && (!sent->size || sent->size > VX_MAX_SLOT_COLUMNS)) ||
        sent->fraction < 0 || sent->fraction > 1)
        return vx_fail(VX_ERR_INVALID, "a number is outside its limits");
    return VX_OK;
}

static vx_client_element copy_element(const vx_form_element_packet *sent) {
    char *text = vx_format("%.*s", (int)sent->text.size,
                           sent->text.size ? (const char *)sent->text.data : "");
    vx_client_element element = {.kind = sent->kind,
                                 .beside = sent->beside,
                                 .disabled = sent->disabled,
                                 .name = vx_copy_string(sent->name),
                                 .label = vx_copy_string(sent->label),
                                 .text = text,
                                 .value = sent->value,
                                 .max = sent->max,
                                 .lines = sent->size,
                                 .columns = sent->size,
                                 .inventory = sent->inventory,
                                 .fraction = sent->fraction,
                                 .colour = sent->colour,
                                 .item = vx_copy_string(sent->item),
                                 .count = sent->value,
                                 .wear = sent->wear};
    if (sent->kind == VX_FORM_CHOICE) {
        const char **options = vx_alloc(vx_count_lines(sent->text), sizeof *options);
        char *rest = text;
        do
            options[element.option_count++] = vx_copy_string(strsep(&rest, "\n"));
        while (rest);
        element.options = options;
        text[0] = '\0';
    }
    return element;
}

vx_err vx_client_on_form_element(vx_client *client, const vx_packet *packet) {
    const vx_form_element_packet *sent = &packet->form_element;
    vx_seen_form *form = &client->ui.form;
    if (!form->number || sent->form != form->number)
        return VX_OK;
    if (sent->index >= form->expected || sent->index > form->elements.count)
        return vx_fail(VX_ERR_INVALID, "element %u is out of turn", sent->index);
    VX_TRY(check_element(sent));
    if (sent->index == form->elements.count)
        vx_array_push(&form->elements, (vx_client_element){0});
    free_element(&form->elements.items[sent->index]);
    form->elements.items[sent->index] = copy_element(sent);
    announce(client);
    return VX_OK;
}

/* ---- For the host ---- */

bool vx_client_get_form(const vx_client *client, vx_client_form *form) {
    const vx_seen_form *seen = &client->ui.form;
    if (!is_open(seen))
        return false;
    *form = (vx_client_form){seen->number, seen->title, seen->elements.items, seen->elements.count,
                             .has_slots = false};
    VX_EACH (element, &seen->elements)
        form->has_slots |= element->kind == VX_ELEMENT_SLOTS;
    return true;
}

static vx_err find_element(vx_client *client, size_t index, vx_client_element **element) {
    vx_seen_form *form = &client->ui.form;
    if (!is_open(form))
        return vx_fail(VX_ERR_NOT_FOUND, "no form is open");
    if (index >= form->elements.count)
        return vx_fail(VX_ERR_NOT_FOUND, "the form has no element %zu", index);
    *element = &form->elements.items[index];
    return VX_OK;
}

int vx_client_fill_text(vx_client *client, size_t index, const char *text) {
    vx_client_element *element;
    VX_TRY(find_element(client, index, &element));
    if (element->kind != VX_ELEMENT_FIELD)
        return vx_fail(VX_ERR_INVALID, "element %zu is not a field", index);
    VX_TRY(vx_check_field_text(vx_text_bytes(text), element->max, element->lines));
    const char *before = element->text;
    element->text = vx_copy_string(text);
    free((void *)before);
    return VX_OK;
}

int vx_client_fill_value(vx_client *client, size_t index, uint32_t value) {
    vx_client_element *element;
    VX_TRY(find_element(client, index, &element));
    if (element->kind != VX_ELEMENT_CHOICE && element->kind != VX_ELEMENT_TOGGLE)
        return vx_fail(VX_ERR_INVALID, "element %zu is not a choice or a toggle", index);
    const uint32_t last = element->kind == VX_ELEMENT_CHOICE ? element->option_count - 1 : 1;
    if (value > last)
        return vx_fail(VX_ERR_INVALID, "the value is %u; use 0 to %u", value, last);
    element->value = value;
    return VX_OK;
}

static vx_err write_values(const vx_seen_form *form, vx_writer *values) {
    VX_EACH (element, &form->elements) {
        if (element->kind < VX_ELEMENT_FIELD || element->kind > VX_ELEMENT_TOGGLE)
            continue;
        vx_write_u8(values, (uint8_t)(element - form->elements.items));
        if (element->kind == VX_ELEMENT_FIELD)
            vx_write_string(values, element->text);
        else
            vx_write_u8(values, (uint8_t)element->value);
    }
    if (values->size > VX_MAX_ANSWER_BYTES)
        return vx_fail(VX_ERR_LIMIT, "the fields hold %zu bytes together; the limit is %d",
                       values->size, VX_MAX_ANSWER_BYTES);
    return VX_OK;
}

int vx_client_press(vx_client *client, size_t index, uint32_t *request) {
    vx_client_element *element;
    VX_TRY(vx_client_check_joined(client));
    VX_TRY(find_element(client, index, &element));
    if (element->kind != VX_ELEMENT_BUTTON)
        return vx_fail(VX_ERR_INVALID, "element %zu is not a button", index);
    if (element->disabled)
        return vx_fail(VX_ERR_REFUSED, "the button is disabled");
    vx_writer values = {0};
    vx_err err = write_values(&client->ui.form, &values);
    if (!err)
        err = vx_client_begin_request(client, request);
    if (!err)
        vx_write_form_answer(vx_client_outbox(client),
                             &(vx_form_answer_packet){client->requests.last, client->ui.form.number,
                                                      (uint8_t)index, vx_writer_bytes(&values)});
    vx_writer_free(&values);
    return err;
}

void vx_client_close_form(vx_client *client) {
    if (!is_open(&client->ui.form))
        return;
    if (client->phase != VX_CLIENT_CLOSED)
        vx_write_close_form(vx_client_outbox(client),
                            &(vx_close_form_packet){client->ui.form.number});
    /* Its strings stay, for a host that is in the middle of reading them. */
    client->ui.form.number = 0;
}
