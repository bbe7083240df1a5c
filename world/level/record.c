#include "world/level/record.h"

#include "core/log.h"
#include "world/level/blame.h"
#include "world/level/component.h"
#include "world/level/prototype.h"

enum { VERSION = 1, MAX_PLAYER_NUMBER = (1 << 30) - 1 };
enum { STORED_DISABLED = 1 << 0, STORED_REMOVED = 1 << 1 };

typedef struct stored_component {
    vx_id id;
    uint64_t flags;
    vx_bytes properties; /* a name and a value for each */
} stored_component;

void vx_write_motion(vx_writer *writer, const vx_motion *motion) {
    vx_write_ivec3(writer, motion->position.chunk);
    vx_write_ivec3(writer, motion->position.offset);
    vx_write_vec3(writer, motion->velocity);
    vx_write_u8(writer, motion->up);
    vx_write_bool(writer, motion->grounded);
}

vx_motion vx_read_motion(vx_reader *reader) {
    vx_motion motion;
    motion.position.chunk = vx_read_ivec3(reader);
    motion.position.offset = vx_read_ivec3(reader);
    motion.velocity = vx_read_vec3(reader);
    motion.up = vx_read_u8(reader);
    motion.grounded = vx_read_bool(reader);
    if (!vx_pos_valid(motion.position) || motion.up >= VX_SIDE_COUNT)
        vx_reader_reject(reader, "the position is outside the world");
    return motion;
}

void vx_unknown_fields_free(vx_unknown_fields *unknown_fields) {
    vx_writer_free(&unknown_fields->components);
    vx_writer_free(&unknown_fields->properties);
}

static void write_stored(vx_writer *writer, const stored_component *stored) {
    vx_write_string(writer, stored->id.text);
    vx_write_varint(writer, stored->flags);
    vx_write_blob(writer, stored->properties);
}

/* False at the end, and after a failure. */
static bool read_stored(vx_reader *reader, stored_component *stored) {
    if (reader->failure || vx_reader_left(reader) == 0)
        return false;
    vx_read_string(reader, stored->id.text, sizeof stored->id.text);
    stored->flags = vx_read_varint(reader, UINT64_MAX);
    stored->properties = vx_read_blob(reader, SIZE_MAX);
    return !reader->failure;
}

static const vx_component_type *type_named(const vx_level *level, const vx_id *id) {
    return vx_factory_component(level->factory, id->text);
}

/* NULL if the actor has none, or is about to lose it. */
static const vx_component_entry *entry_of(const vx_level *level, const vx_actor *actor,
                                          const vx_component_type *type) {
    const vx_component_store *store = &level->stores[type->kind];
    uint32_t place = vx_component_place(store, actor);
    const vx_component_entry *entry = place ? &store->entries.items[place - 1] : NULL;
    return entry && !(entry->flags & VX_COMPONENT_DETACHED) ? entry : NULL;
}

/* With no `inherited` data, all of them. */
static void write_properties(vx_writer *writer, const vx_component_type *type, const uint8_t *data,
                             const uint8_t *inherited) {
    for (size_t i = 0; i < type->property_count; i++) {
        const vx_property *property = &type->properties[i];
        if (!(property->flags & VX_SAVED) ||
            (inherited &&
             memcmp(data + property->offset, inherited + property->offset, property->size) == 0))
            continue;
        vx_value value = vx_property_get(property, data);
        vx_write_string(writer, property->name);
        vx_write_value(writer, &value);
    }
}

/* In the form of a property without a name or a type. */
static void write_contents(vx_writer *writer, const vx_component_type *type, const void *data) {
    const size_t start = writer->size;
    vx_write_string(writer, "");
    vx_write_u8(writer, 0);
    const size_t begun = vx_write_begin_blob(writer), empty = writer->size;
    type->write_contents(data, writer);
    if (writer->size == empty)
        writer->size = start;
    else
        vx_write_end_blob(writer, begun);
}

static void write_unknown_properties(vx_writer *writer, const vx_component_type *type,
                                     const vx_unknown_fields *unknown_fields) {
    vx_reader reader = vx_reader_of(vx_writer_bytes(&unknown_fields->properties));
    for (stored_component stored; read_stored(&reader, &stored);)
        if (strcmp(stored.id.text, type->id.text) == 0)
            vx_write_raw(writer, stored.properties.data, stored.properties.size);
}

static void write_component(vx_writer *writer, const vx_level *level, const vx_actor *actor,
                            const vx_component_type *type,
                            const vx_unknown_fields *unknown_fields) {
    const void *inherited = vx_prototypes_find(&actor->type->components, type->kind);
    const vx_component_entry *entry = entry_of(level, actor, type);
    if (!entry) {
        if (inherited)
            write_stored(writer, &(stored_component){type->id, STORED_REMOVED, {0}});
        return;
    }
    size_t start = writer->size;
    bool disabled = entry->flags & VX_COMPONENT_DISABLED;
    vx_write_string(writer, type->id.text);
    vx_write_varint(writer, disabled ? STORED_DISABLED : 0);
    size_t begun = vx_write_begin_blob(writer), empty = writer->size;
    /* These go first, so that a value set since then wins. */
    write_unknown_properties(writer, type, unknown_fields);
    write_properties(writer, type, vx_component_get(level, actor, type->kind), inherited);
    if (type->write_contents)
        write_contents(writer, type, vx_component_get(level, actor, type->kind));
    if (inherited && !disabled && writer->size == empty)
        writer->size = start;
    else
        vx_write_end_blob(writer, begun);
}

void vx_write_components(vx_writer *writer, const vx_level *level, const vx_actor *actor,
                         const vx_unknown_fields *unknown_fields) {
    VX_EACH (type, &level->factory->component_types)
        write_component(writer, level, actor, *type, unknown_fields);
    vx_reader reader = vx_reader_of(vx_writer_bytes(&unknown_fields->components));
    for (stored_component stored; read_stored(&reader, &stored);) {
        const vx_component_type *type = type_named(level, &stored.id);
        if (!type || !entry_of(level, actor, type))
            write_stored(writer, &stored);
    }
}

static bool put_property(const vx_component_type *type, void *data, const char *name,
                         const vx_value *value) {
    for (size_t i = 0; i < type->property_count; i++) {
        const vx_property *property = &type->properties[i];
        if (strcmp(property->name, name) == 0)
            return property->flags & VX_SAVED && vx_property_put(property, data, value) == VX_OK;
    }
    return false;
}

/* Puts what it can into `data`, and appends the rest to `unused`. */
static vx_err put_properties(vx_level *level, const vx_component_type *type, void *data,
                             vx_bytes properties, vx_writer *unused) {
    for (vx_reader reader = vx_reader_of(properties); vx_reader_left(&reader) > 0;) {
        size_t start = reader.at;
        char name[VX_PROPERTY_NAME_SIZE];
        vx_value value;
        vx_read_string(&reader, name, sizeof name);
        if (!reader.failure && !name[0] && type->take_contents) {
            vx_read_u8(&reader);
            const vx_bytes contents = vx_read_blob(&reader, SIZE_MAX);
            VX_TRY(vx_reader_check(&reader));
            VX_TRY(type->take_contents(level, data, contents));
            continue;
        }
        vx_read_value(&reader, &value);
        VX_TRY(vx_reader_check(&reader));
        if (!put_property(type, data, name, &value))
            vx_write_raw(unused, properties.data + start, reader.at - start);
    }
    return VX_OK;
}

/* Adds the component to `own`, or leaves it to the class if its properties are refused. */
static void prepare_component(vx_level *level, const vx_class *base, stored_component stored,
                              vx_prototypes *own, vx_unknown_fields *unknown_fields) {
    const vx_component_type *type = type_named(level, &stored.id);
    if (!type) {
        write_stored(&unknown_fields->components, &stored);
        return;
    }
    if (stored.flags & STORED_REMOVED || vx_prototypes_find(own, type->kind))
        return;
    void *data = vx_prototypes_open(own, level->factory, base, type->kind);
    vx_writer unused = {0};
    if (put_properties(level, type, data, stored.properties, &unused) ||
        (type->configure && type->configure(level, data))) {
        vx_log_warning("the saved %s of a %s is kept, but not used: %s", type->id.text,
                       base->id.text, vx_error_message());
        free(own->items[--own->count].data);
        bool inherited = vx_prototypes_find(&base->components, type->kind) != NULL;
        write_stored(inherited ? &unknown_fields->properties : &unknown_fields->components,
                     &stored);
    } else if (unused.size > 0) {
        stored.properties = vx_writer_bytes(&unused);
        write_stored(&unknown_fields->properties, &stored);
    }
    vx_writer_free(&unused);
}

void vx_peek_component(vx_level *level, const vx_class *base, vx_bytes components,
                       vx_component_kind kind, void *data) {
    const vx_component_type *type = level->factory->component_types.items[kind];
    vx_prototypes own = {0};
    vx_unknown_fields unused = {0};
    vx_reader reader = vx_reader_of(components);
    for (stored_component stored; read_stored(&reader, &stored);)
        if (type_named(level, &stored.id) == type)
            prepare_component(level, base, stored, &own, &unused);
    memcpy(data, vx_prototypes_open(&own, level->factory, base, kind), type->size);
    vx_unknown_fields_free(&unused);
    vx_prototypes_free(&own);
}

static void apply_flags(vx_level *level, vx_actor *actor, vx_bytes components) {
    vx_reader reader = vx_reader_of(components);
    for (stored_component stored; read_stored(&reader, &stored);) {
        const vx_component_type *type = type_named(level, &stored.id);
        if (type && stored.flags & STORED_REMOVED)
            vx_component_detach(level, actor, type->kind);
        else if (type && stored.flags & STORED_DISABLED)
            vx_component_enable(level, actor, type->kind, false);
    }
}

vx_err vx_actor_restore(vx_level *level, const char *class_name, vx_spawn_def def,
                        vx_bytes components, vx_unknown_fields *unknown_fields,
                        vx_actor_ref *spawned) {
    vx_class *base;
    VX_TRY(vx_factory_find_class(level->factory, class_name, &base));
    vx_unknown_fields_free(unknown_fields);
    vx_prototypes own = {0};
    vx_reader reader = vx_reader_of(components);
    for (stored_component stored; read_stored(&reader, &stored);)
        prepare_component(level, base, stored, &own, unknown_fields);
    def.components = &own;
    vx_level_lock(level);
    vx_err err = vx_reader_check(&reader);
    if (!err)
        err = vx_level_spawn(level, class_name, &def, spawned);
    if (!err)
        apply_flags(level, spawned->actor, components);
    vx_level_unlock(level);
    vx_prototypes_free(&own);
    return err;
}

void vx_actor_apply_unknown_fields(vx_level *level, vx_actor *actor,
                                   vx_unknown_fields *unknown_fields) {
    if (unknown_fields->components.size == 0 || actor->state == VX_ACTOR_DOOMED)
        return;
    vx_writer waiting = unknown_fields->components;
    unknown_fields->components = (vx_writer){0};
    vx_prototypes own = {0};
    vx_reader reader = vx_reader_of(vx_writer_bytes(&waiting));
    for (stored_component stored; read_stored(&reader, &stored);)
        prepare_component(level, actor->type, stored, &own, unknown_fields);
    VX_EACH (prototype, &own)
        (void)vx_component_attach(level, actor, prototype->kind,
                                  prototype->data); /* unless it has one */
    apply_flags(level, actor, vx_writer_bytes(&waiting));
    vx_prototypes_free(&own);
    vx_writer_free(&waiting);
}

void vx_write_actor(vx_writer *writer, const vx_level *level, const vx_actor *actor,
                    const vx_unknown_fields *unknown_fields) {
    vx_write_varint(writer, VERSION);
    vx_write_string(writer, actor->type->id.text);
    vx_write_motion(writer, &actor->motion);
    vx_write_vec3(writer, actor->look);
    vx_write_string(writer, actor->name);
    size_t begun = vx_write_begin_blob(writer);
    vx_write_components(writer, level, actor, unknown_fields);
    vx_write_end_blob(writer, begun);
    if (vx_blame_player(level, actor)) {
        vx_write_varint(writer, actor->blame.spawner);
        vx_write_varint(writer, vx_blame_instigator(level, actor));
    }
}

vx_err vx_read_actor(vx_bytes record, vx_saved_actor *saved) {
    vx_reader reader = vx_reader_of(record);
    if (vx_read_varint(&reader, UINT32_MAX) > VERSION && !reader.failure)
        return vx_fail(VX_ERR_VERSION, "its record is from a newer release");
    vx_read_string(&reader, saved->class_id.text, sizeof saved->class_id.text);
    saved->motion = vx_read_motion(&reader);
    saved->look = vx_read_vec3(&reader);
    vx_read_string(&reader, saved->name, sizeof saved->name);
    saved->components = vx_read_blob(&reader, SIZE_MAX);
    saved->size_without_blame = reader.at;
    saved->blame = (vx_blame){0};
    if (vx_reader_left(&reader) > 0) {
        saved->blame.spawner = (uint32_t)vx_read_varint(&reader, MAX_PLAYER_NUMBER);
        saved->blame.instigator = (uint32_t)vx_read_varint(&reader, MAX_PLAYER_NUMBER);
    }
    return vx_reader_check(&reader);
}
