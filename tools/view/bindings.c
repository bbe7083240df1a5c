#include "view/bindings.h"

#include <SDL_keyboard.h>

#include "client/items.h"
#include "core/file.h"
#include "core/json.h"

enum { MAX_KEY_NAME = 64 };

static vx_err read_choices(vx_bindings *bindings, const vx_json *root) {
    VX_TRY(vx_json_object(root, NULL, &root));
    VX_EACH (member, root) {
        const char *name = "";
        SDL_Scancode key;
        vx_id id;
        VX_TRY(vx_json_context(member, vx_id_parse(member->key, NULL, &id)));
        VX_TRY(vx_json_string(member, NULL, MAX_KEY_NAME, &name));
        VX_TRY(vx_json_context(member, vx_prefs_parse_key(name, &key)));
        json_object_set_new(bindings->chosen, id.text, json_string(name));
    }
    return VX_OK;
}

vx_err vx_bindings_load(vx_bindings *bindings, const vx_prefs *prefs, const char *user_dir) {
    *bindings = (vx_bindings){.prefs = prefs,
                              .path = vx_format("%s/action_keys.json", user_dir),
                              .chosen = json_object()};
    vx_file file;
    vx_err err = vx_file_read(bindings->path, VX_JSON_MAX_SIZE, &file);
    if (err)
        return err == VX_ERR_NOT_FOUND ? VX_OK : err;
    vx_json *root;
    err = vx_json_parse(bindings->path, vx_file_bytes(&file), &root);
    if (!err) {
        err = read_choices(bindings, root);
        vx_json_free(root);
    }
    vx_file_free(&file);
    return err ? VX_ERR_USAGE : VX_OK;
}

void vx_bindings_free(vx_bindings *bindings) {
    free(bindings->path);
    json_decref(bindings->chosen);
    vx_array_free(&bindings->bound);
}

/* The edit mode's keys are free outside it, and so is the key that turns the creative pages. */
static bool is_the_viewers(const vx_bindings *bindings, const vx_client *client, SDL_Scancode key) {
    const vx_action action = vx_prefs_action_of(bindings->prefs, key);
    return action < VX_FIRST_EDITING_ACTION &&
           (action != VX_ACTION_NEXT_BLOCKS || vx_client_mode_of(client) == VX_CLIENT_CREATIVE);
}

void vx_bindings_resolve(vx_bindings *bindings, const vx_client *client) {
    bool taken[SDL_NUM_SCANCODES] = {0};
    vx_binding added = {0};
    bindings->bound.count = 0;
    for (size_t cursor = 0; vx_client_next_action(client, &cursor, &added.action);)
        vx_array_push(&bindings->bound, added);
    for (int suggested = 0; suggested < 2; suggested++)
        VX_EACH (binding, &bindings->bound) {
            const char *chosen =
                json_string_value(json_object_get(bindings->chosen, binding->action.id));
            SDL_Scancode key;
            if ((chosen == NULL) != suggested ||
                vx_prefs_parse_key(chosen ? chosen : binding->action.key, &key) || taken[key] ||
                is_the_viewers(bindings, client, key))
                continue;
            binding->key = key;
            taken[key] = true;
        }
}

vx_err vx_bindings_choose(vx_bindings *bindings, const vx_client *client, const char *id,
                          SDL_Scancode key) {
    const char *name = SDL_GetScancodeName(key);
    VX_TRY(vx_prefs_parse_key(name, &key));
    vx_id checked;
    VX_TRY(vx_id_parse(id, NULL, &checked));
    if (is_the_viewers(bindings, client, key))
        return vx_fail(VX_ERR_REFUSED, "%s is in use; prefs.conf can change that", name);
    vx_bindings_resolve(bindings, client);
    VX_EACH (binding, &bindings->bound)
        if (key != SDL_SCANCODE_UNKNOWN && binding->key == key &&
            json_object_get(bindings->chosen, binding->action.id))
            json_object_set_new(bindings->chosen, binding->action.id, json_string(""));
    json_object_set_new(bindings->chosen, checked.text, json_string(name));
    char *text = json_dumps(bindings->chosen, JSON_INDENT(2) | JSON_SORT_KEYS);
    vx_err err = vx_file_write(bindings->path, vx_text_bytes(text), 0666);
    free(text);
    return err;
}
