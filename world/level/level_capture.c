/* The saving half of level files. */
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "core/number.h"
#include "core/text.h"
#include "world/level/builtin.h"
#include "world/level/component.h"
#include "world/level/describe.h"
#include "world/level/level_file.h"
#include "world/level/prototype.h"

enum { MAX_PIECE = 256 };

static json_t *changed_properties(const vx_component_type *type, const void *data,
                                  const void *inherited) {
    json_t *changed = json_object();
    for (size_t i = 0; i < type->property_count; i++) {
        const vx_property *property = &type->properties[i];
        if ((property->flags & (VX_SAVED | VX_READ_ONLY)) != VX_SAVED)
            continue;
        vx_value value = vx_property_get(property, data);
        vx_value before = vx_property_get(property, inherited ? inherited : data);
        if (!inherited || !vx_value_equal(&value, &before))
            json_object_set_new(changed, property->name, vx_value_json(&value));
    }
    return changed;
}

/* Places in the capture's copies count from 1, and 0 is none. */
typedef struct vx_captured_part {
    vx_component_kind kind;
    bool disabled;
    size_t data, inherited;
} part;

static size_t keep_copy(vx_level_capture *capture, const void *data, size_t size) {
    if (!data)
        return 0;
    const size_t place = capture->copies.count, units = size / sizeof(max_align_t) + 1;
    vx_array_reserve(&capture->copies, place + units);
    memcpy(capture->copies.items + place, data, size);
    capture->copies.count += units;
    return place + 1;
}

static const void *copy_at(const vx_level_capture *capture, size_t place) {
    return place ? capture->copies.items + place - 1 : NULL;
}

/* `prototypes` has the place of each class's data that is copied already, by its address. */
static void take_parts(const vx_level *level, const vx_actor *actor, vx_map *prototypes,
                       vx_level_capture *capture) {
    VX_EACH (type, &level->factory->component_types) {
        const vx_component_store *store = &level->stores[(*type)->kind];
        const uint32_t place = vx_component_place(store, actor);
        const void *data = place ? vx_component_data(store, place - 1) : NULL;
        const void *inherited = vx_prototypes_find(&actor->type->components, (*type)->kind);
        const bool disabled =
            place && store->entries.items[place - 1].flags & VX_COMPONENT_DISABLED;
        if (!data && !inherited)
            continue;
        if (data && inherited && !disabled && memcmp(data, inherited, (*type)->size) == 0)
            continue;
        const vx_key key = vx_key_number((uintptr_t)inherited);
        if (inherited && !vx_map_get(prototypes, key))
            vx_map_put(prototypes, key,
                       (void *)(uintptr_t)keep_copy(capture, inherited, (*type)->size));
        vx_array_push(&capture->parts,
                      (part){(*type)->kind, disabled, keep_copy(capture, data, (*type)->size),
                             (uintptr_t)vx_map_get(prototypes, key)});
    }
}

static json_t *differences(const vx_level_capture *capture, const vx_factory *factory,
                           const vx_captured_actor *actor) {
    json_t *components = json_object(), *without = json_array(), *disabled = json_array();
    for (size_t i = 0; i < actor->part_count; i++) {
        const part *each = &capture->parts.items[actor->first_part + i];
        const vx_component_type *type = factory->component_types.items[each->kind];
        if (each->disabled)
            json_array_append_new(disabled, json_string(type->id.text));
        if (!each->data) {
            json_array_append_new(without, json_string(type->id.text));
            continue;
        }
        json_t *changed = changed_properties(type, copy_at(capture, each->data),
                                             copy_at(capture, each->inherited));
        if (!each->inherited || json_object_size(changed))
            json_object_set(components, type->id.text, changed);
        json_decref(changed);
    }
    return json_pack("{so so so}", "components", components, "without", without, "disabled",
                     disabled);
}

vx_err vx_level_capture_describe(vx_level_capture *capture, const vx_factory *factory,
                                 size_t count) {
    for (; count-- && capture->described < capture->actors.count; capture->described++) {
        if (capture->redefinitions != factory->redefinitions)
            return vx_fail(VX_ERR_BUSY, "a mod was reloaded meanwhile; try again");
        vx_captured_actor *actor = &capture->actors.items[capture->described];
        actor->differences = differences(capture, factory, actor);
    }
    return VX_OK;
}

static vx_err take_actor(const vx_level *level, const vx_actor *actor, vx_map *prototypes,
                         vx_level_capture *capture) {
    if (capture->actors.count == VX_LEVEL_MAX_ACTORS)
        return vx_fail(VX_ERR_LIMIT, "a level file holds at most %d actors; name a smaller box",
                       VX_LEVEL_MAX_ACTORS);
    vx_level_actor taken = {.id = actor->id,
                            .class_id = actor->type->id,
                            .motion = actor->motion,
                            .look = actor->look,
                            .transient = !actor->persistent};
    vx_text_copy(taken.name, sizeof taken.name, actor->name);
    const size_t first = capture->parts.count;
    take_parts(level, actor, prototypes, capture);
    vx_array_push(&capture->actors,
                  (vx_captured_actor){taken, first, capture->parts.count - first, NULL});
    return VX_OK;
}

static int by_id(const void *left, const void *right) {
    const vx_captured_actor *a = left, *b = right;
    return (a->actor.id > b->actor.id) - (a->actor.id < b->actor.id);
}

vx_err vx_level_capture_take(const vx_level *level, vx_level_box box, vx_level_capture *capture) {
    *capture = (vx_level_capture){.box = box, .redefinitions = level->factory->redefinitions};
    vx_level_box chunks = vx_level_box_chunks(box);
    for (size_t i = 0; i < vx_level_box_volume(chunks); i++) {
        const vx_chunk *chunk = vx_world_chunk(level->world, vx_level_box_block(chunks, i));
        VX_ASSERT(chunk);
        vx_array_push(&capture->chunks, vx_voxels_copy(&chunk->voxels));
    }
    VX_EACH (type, &level->world->types->all)
        vx_array_push(&capture->type_ids, (*type)->id);
    const vx_class *players = vx_map_get(&level->factory->classes, vx_key_string(VX_PLAYER_CLASS));
    vx_map prototypes = {0};
    vx_err err = VX_OK;
    for (size_t i = 0; i < level->actors.count && !err; i++) {
        const vx_actor *actor = level->actors.items[i];
        if (actor->type != players &&
            (!box.size.x || vx_level_box_holds(box, vx_pos_block(actor->motion.position))))
            err = take_actor(level, actor, &prototypes, capture);
    }
    vx_map_free(&prototypes);
    VX_TRY(err);
    if (capture->actors.count)
        qsort(capture->actors.items, capture->actors.count, sizeof(vx_captured_actor), by_id);
    return VX_OK;
}

void vx_level_capture_free(vx_level_capture *capture) {
    VX_EACH (voxels, &capture->chunks)
        vx_voxels_free(voxels);
    VX_EACH (actor, &capture->actors)
        json_decref(actor->differences);
    vx_writer_free(&capture->contents);
    vx_array_free(&capture->chunks);
    vx_array_free(&capture->type_ids);
    vx_array_free(&capture->actors);
    vx_array_free(&capture->parts);
    vx_array_free(&capture->copies);
}

/* The layout is written by hand, so that a row of blocks or a vector is one line of a diff. */
VX_PRINTF(2) static void print(vx_writer *text, const char *format, ...) {
    char piece[MAX_PIECE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(piece, sizeof piece, format, arguments);
    va_end(arguments);
    vx_write_raw(text, piece, strlen(piece));
}

/* Takes over `value`. */
static void print_member(vx_writer *text, const char *key, json_t *value) {
    char *dumped = vx_json_format(value, 0);
    print(text, ",\n      \"%s\": ", key);
    vx_write_raw(text, dumped, strlen(dumped));
    free(dumped);
    json_decref(value);
}

static void print_actor(vx_writer *text, const vx_captured_actor *captured) {
    const vx_level_actor *actor = &captured->actor;
    const vx_motion *motion = &actor->motion;
    print(text, "\n    {\n      \"id\": %" PRIu64 ", \"class\": \"%s\",\n", actor->id,
          actor->class_id.text);
    print(text, "      \"position\": [%s, %s, %s], \"up\": \"%s\"%s",
          VX_NUMBER(vx_pos_metres(motion->position, 0)),
          VX_NUMBER(vx_pos_metres(motion->position, 1)),
          VX_NUMBER(vx_pos_metres(motion->position, 2)), vx_side_words[motion->up],
          motion->grounded ? ", \"grounded\": true" : "");
    print_member(text, "look", vx_vec3_json(actor->look));
    if (motion->velocity.x != 0 || motion->velocity.y != 0 || motion->velocity.z != 0)
        print_member(text, "velocity", vx_vec3_json(motion->velocity));
    if (actor->name[0])
        print_member(text, "name", json_string(actor->name));
    if (actor->transient)
        print_member(text, "persistent", json_false());
    const char *key;
    json_t *value;
    json_object_foreach (captured->differences, key, value)
        if (json_object_size(value) || json_array_size(value))
            print_member(text, key, json_incref(value));
    print(text, "\n    }");
}

typedef struct palette {
    VX_ARRAY(vx_block) blocks;
    uint32_t *places; /* by type and orientation: the index + 1, or 0 */
} palette;

static uint32_t palette_index(palette *known, vx_block block) {
    size_t slot = (size_t)vx_block_type_number(block) * VX_ORIENTATIONS;
    uint32_t *place = &known->places[slot + vx_block_orientation(block)];
    if (!*place) {
        vx_array_push(&known->blocks, block);
        *place = (uint32_t)known->blocks.count;
    }
    return *place - 1;
}

static vx_block block_at(const vx_level_capture *capture, vx_level_box chunks, vx_ivec3 at) {
    vx_ivec3 chunk = vx_i3_sub(vx_chunk_of_block(at), chunks.low);
    int32_t number = (chunk.y * chunks.size.z + chunk.z) * chunks.size.x + chunk.x;
    return vx_voxels_get(&capture->chunks.items[number], vx_block_index(at));
}

static void print_row(vx_writer *text, const vx_level_capture *capture, vx_ivec3 at,
                      palette *known) {
    const vx_level_box chunks = vx_level_box_chunks(capture->box);
    const int32_t end = at.x + capture->box.size.x;
    while (at.x < end) {
        vx_block block = block_at(capture, chunks, at);
        int run = 0;
        for (; at.x < end && block_at(capture, chunks, at) == block; at.x++)
            run++;
        if (run > 1)
            print(text, "%d*", run);
        print(text, "%u%s", palette_index(known, block), at.x < end ? " " : "");
    }
}

static void print_blocks(vx_writer *text, const vx_level_capture *capture) {
    const vx_level_box box = capture->box;
    palette known = {.places =
                         vx_alloc(capture->type_ids.count * VX_ORIENTATIONS, sizeof(uint32_t))};
    print(text, ",\n  \"blocks\": {\n    \"size\": [%d, %d, %d],\n    \"layers\": [", box.size.x,
          box.size.y, box.size.z);
    for (int y = 0; y < box.size.y; y++) {
        print(text, "%s\n      [", y ? "," : "");
        for (int z = 0; z < box.size.z; z++) {
            print(text, "%s\"", z ? ",\n       " : "");
            print_row(text, capture, vx_i3_add(box.low, vx_i3(0, y, z)), &known);
            print(text, "\"");
        }
        print(text, "]");
    }
    print(text, "\n    ],\n    \"palette\": [");
    VX_EACH (block, &known.blocks) {
        print(text, "%s\n      {\"id\": \"%s\"", block == known.blocks.items ? "" : ",",
              capture->type_ids.items[vx_block_type_number(*block)].text);
        if (vx_block_orientation(*block))
            print(text, ", \"orientation\": %u", vx_block_orientation(*block));
        print(text, "}");
    }
    print(text, "\n    ]");
    vx_write_raw(text, capture->contents.data, capture->contents.size);
    print(text, "\n  }");
    vx_array_free(&known.blocks);
    free(known.places);
}

vx_err vx_level_capture_format(const vx_level_capture *capture, vx_writer *text) {
    const vx_ivec3 origin = capture->box.low;
    print(text, "{\n  \"format\": %d,\n  \"origin\": [%d, %d, %d],\n  \"actors\": [",
          VX_LEVEL_FORMAT, origin.x, origin.y, origin.z);
    VX_EACH (actor, &capture->actors) {
        print(text, "%s", actor == capture->actors.items ? "" : ",");
        print_actor(text, actor);
    }
    print(text, "\n  ]");
    if (capture->box.size.x)
        print_blocks(text, capture);
    print(text, "\n}\n");

    vx_level_plan plan;
    vx_err err = vx_level_plan_parse("the file", vx_writer_bytes(text), NULL, &plan);
    vx_level_plan_free(&plan);
    return vx_context(err, "it could not be loaded again, so name a smaller box");
}
