#include "server/scripts/together/parcel.h"

#include "server/scripts/actors/objects.h"
#include "server/scripts/actors/world_objects.h"
#include "server/scripts/items/values.h"
#include "server/scripts/runtime/text.h"
#include "server/scripts/stored_value.h"

enum { MAX_BYTES = 1 << 20, MAX_VALUES = 65536, MAX_DEPTH = 32, VALUES_PER_CHECK = 1024 };

typedef enum tag {
    UNDEFINED,
    NULL_VALUE,
    BOOLEAN,
    NUMBER,
    STRING,
    ARRAY,
    OBJECT,
    STORED, /* a Date, a BigInt or binary data, as storage has it */
    ACTOR,
    INVENTORY,
    TRANSLATED,
    WORLD,
} tag;

/* ---- Packing ---- */

typedef struct packer {
    vx_js_call *call;
    vx_writer *out;
    JSClassID plain_class; /* 0 until it is needed */
    unsigned values, depth;
} packer;

static vx_err pack(packer *self, JSValueConst value);

/* Takes over `value`. */
static vx_err pack_and_free(packer *self, JSValue value) { // NOLINT(misc-no-recursion)
    const vx_err err = JS_IsException(value) ? vx_js_thrown() : pack(self, value);
    JS_FreeValue(self->call->js, value);
    return err;
}

static vx_err put_blob(const packer *self, tag kind, vx_bytes bytes) {
    if (self->out->size + bytes.size > MAX_BYTES)
        return vx_fail(VX_ERR_LIMIT, "over %d bytes cannot pass between mods at once", MAX_BYTES);
    vx_write_u8(self->out, (uint8_t)kind);
    vx_write_blob(self->out, bytes);
    return VX_OK;
}

static vx_err pack_string(const packer *self, JSValueConst value) {
    size_t size;
    const char *text = JS_ToCStringLen(self->call->js, &size, value);
    if (!text)
        return vx_js_thrown();
    const vx_err err = put_blob(self, STRING, (vx_bytes){(const uint8_t *)text, size});
    JS_FreeCString(self->call->js, text);
    return err;
}

static vx_err pack_stored(const packer *self, JSValueConst value) {
    char *text;
    VX_TRY(vx_js_encode_stored(self->call, value, "it", &text));
    const vx_err err = put_blob(self, STORED, (vx_bytes){(const uint8_t *)text, strlen(text) + 1});
    js_free(self->call->js, text);
    return err;
}

static vx_err pack_array(packer *self, JSValueConst array) { // NOLINT(misc-no-recursion)
    JSValueConst length;
    int64_t count;
    VX_TRY(vx_js_option(self->call, array, "length", &length));
    VX_TRY(vx_js_integer(self->call, length, "a list's length", 0, UINT32_MAX, &count));
    vx_write_u8(self->out, ARRAY);
    vx_write_varint(self->out, (uint64_t)count);
    for (uint32_t i = 0; i < count; i++)
        VX_TRY(pack_and_free(self, JS_GetPropertyUint32(self->call->js, array, i)));
    return VX_OK;
}

static vx_err pack_members(packer *self, JSValueConst object) { // NOLINT(misc-no-recursion)
    JSContext *js = self->call->js;
    JSPropertyEnum *names;
    uint32_t count;
    if (JS_GetOwnPropertyNames(js, &names, &count, object, JS_GPN_STRING_MASK | JS_GPN_ENUM_ONLY))
        return vx_js_thrown();
    vx_write_u8(self->out, OBJECT);
    vx_write_varint(self->out, count);
    vx_err err = VX_OK;
    for (uint32_t i = 0; i < count; i++) {
        if (!err)
            err = pack_and_free(self, JS_AtomToString(js, names[i].atom));
        if (!err)
            err = pack_and_free(self, JS_GetProperty(js, object, names[i].atom));
        JS_FreeAtom(js, names[i].atom);
    }
    js_free(js, names);
    return err;
}

static bool is_plain(packer *self, JSValueConst object) {
    if (!self->plain_class) {
        JSValue sample = JS_NewObject(self->call->js);
        self->plain_class = JS_GetClassID(sample);
        JS_FreeValue(self->call->js, sample);
    }
    return JS_GetClassID(object) == self->plain_class;
}

static vx_err pack_object(packer *self, JSValueConst object) { // NOLINT(misc-no-recursion)
    JSContext *js = self->call->js;
    const uint64_t inventory = vx_js_inventory_id(object);
    if (inventory)
        return put_blob(self, INVENTORY, (vx_bytes){(const void *)&inventory, sizeof inventory});
    if (vx_js_is_actor(object))
        return put_blob(
            self, ACTOR,
            (vx_bytes){(const void *)&vx_js_handle_of(object)->owner, sizeof(vx_actor_ref)});
    const char *world = vx_js_world_name(object);
    if (world)
        return put_blob(self, WORLD, (vx_bytes){(const void *)world, strlen(world) + 1});
    if (vx_js_phrase_of(object).size)
        return put_blob(self, TRANSLATED, vx_js_phrase_of(object));
    if (JS_IsFunction(js, object))
        return vx_fail(VX_ERR_INVALID,
                       "a function cannot pass between mods; provide() it, and pass its name");
    if (JS_IsArray(js, object) > 0)
        return pack_array(self, object);
    if (!is_plain(self, object))
        return pack_stored(self, object);
    JSValueConst to_json;
    VX_TRY(vx_js_option(self->call, object, "toJSON", &to_json));
    return JS_IsFunction(js, to_json) ? pack_and_free(self, JS_Call(js, to_json, object, 0, NULL))
                                      : pack_members(self, object);
}

static vx_err pack(packer *self, JSValueConst value) { // NOLINT(misc-no-recursion): see MAX_DEPTH
    if (++self->values > MAX_VALUES)
        return vx_fail(VX_ERR_LIMIT, "over %d keys and values cannot pass between mods at once",
                       MAX_VALUES);
    if (self->values % VALUES_PER_CHECK == 0 && vx_script_overdue(self->call->script))
        return vx_js_thrown();
    if (JS_IsUndefined(value) || JS_IsNull(value)) {
        vx_write_u8(self->out, JS_IsNull(value) ? NULL_VALUE : UNDEFINED);
    } else if (JS_IsBool(value)) {
        vx_write_u8(self->out, BOOLEAN);
        vx_write_bool(self->out, JS_ToBool(self->call->js, value));
    } else if (JS_IsNumber(value)) {
        double number;
        JS_ToFloat64(self->call->js, &number, value);
        vx_write_u8(self->out, NUMBER);
        vx_write_raw(self->out, &number, sizeof number);
    } else if (!JS_IsObject(value)) {
        return JS_IsString(value) ? pack_string(self, value) : pack_stored(self, value);
    } else if (self->depth == MAX_DEPTH) {
        return vx_fail(VX_ERR_LIMIT, "a value holds itself, or is nested deeper than %d levels",
                       MAX_DEPTH);
    } else {
        self->depth++;
        VX_TRY(pack_object(self, value));
        self->depth--;
    }
    return VX_OK;
}

vx_err vx_parcel_pack(vx_js_call *call, JSValueConst *values, int count, vx_writer *parcel) {
    packer self = {.call = call, .out = parcel};
    for (int i = 0; i < count; i++)
        VX_TRY(pack(&self, values[i]));
    return VX_OK;
}

/* ---- Unpacking ---- */

static JSValue unpack_blob(vx_script *script, tag kind, vx_bytes bytes) {
    vx_actor_ref actor;
    uint64_t inventory;
    switch (kind) {
    case STORED:
        return vx_js_decode_stored(script->js, (const char *)bytes.data, "a value");
    case ACTOR:
        memcpy(&actor, bytes.data, sizeof actor);
        return vx_js_actor_or_dead(script, actor);
    case INVENTORY:
        memcpy(&inventory, bytes.data, sizeof inventory);
        return vx_js_new_inventory(script, inventory);
    case WORLD:
        return vx_js_world(script, (const char *)bytes.data);
    case TRANSLATED:
        return vx_js_new_phrase(script, bytes);
    default:
        return JS_NewStringLen(script->js, bytes.size ? (const char *)bytes.data : "", bytes.size);
    }
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than it was packed
static JSAtom unpack_key(vx_script *script, vx_reader *parcel) {
    JSValue name = vx_parcel_unpack(script, parcel);
    const JSAtom key = JS_IsException(name) ? JS_ATOM_NULL : JS_ValueToAtom(script->js, name);
    JS_FreeValue(script->js, name);
    return key;
}

// NOLINTNEXTLINE(misc-no-recursion)
static bool unpack_member(vx_script *script, vx_reader *parcel, JSValueConst object) {
    const JSAtom key = unpack_key(script, parcel);
    JSValue value = key == JS_ATOM_NULL ? JS_EXCEPTION : vx_parcel_unpack(script, parcel);
    const bool done = !JS_IsException(value) &&
                      JS_DefinePropertyValue(script->js, object, key, value, JS_PROP_C_W_E) >= 0;
    JS_FreeAtom(script->js, key);
    return done;
}

// NOLINTNEXTLINE(misc-no-recursion)
static JSValue unpack_container(vx_script *script, vx_reader *parcel, bool is_array) {
    JSContext *js = script->js;
    JSValue made = is_array ? JS_NewArray(js) : JS_NewObject(js);
    const uint64_t count = vx_read_varint(parcel, MAX_VALUES);
    for (uint32_t i = 0; i < count && !JS_IsException(made); i++) {
        if (is_array ? !vx_js_append(js, made, i, vx_parcel_unpack(script, parcel))
                     : unpack_member(script, parcel, made))
            continue;
        JS_FreeValue(js, made);
        made = JS_EXCEPTION;
    }
    return made;
}

JSValue vx_parcel_unpack(vx_script *script, vx_reader *parcel) { // NOLINT(misc-no-recursion)
    JSContext *js = script->js;
    const tag kind = (tag)vx_read_u8(parcel);
    if (kind == UNDEFINED || kind == NULL_VALUE)
        return kind == UNDEFINED ? JS_UNDEFINED : JS_NULL;
    if (kind == BOOLEAN)
        return JS_NewBool(js, vx_read_bool(parcel));
    if (kind == NUMBER) {
        double number;
        memcpy(&number, vx_read_raw(parcel, sizeof number).data, sizeof number);
        return JS_NewFloat64(js, number);
    }
    if (kind == ARRAY || kind == OBJECT)
        return unpack_container(script, parcel, kind == ARRAY);
    return unpack_blob(script, kind, vx_read_blob(parcel, MAX_BYTES));
}

bool vx_parcel_is_object(vx_bytes parcel) {
    return parcel.size && parcel.data[0] == OBJECT;
}
