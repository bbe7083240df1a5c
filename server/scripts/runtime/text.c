#include "server/scripts/runtime/text.h"

#include "server/assets/phrase.h"
#include "server/scripts/runtime/part.h"

typedef struct translated {
    size_t size;
    uint8_t phrase[];
} translated;

static JSClassID translated_class;

vx_bytes vx_js_phrase_of(JSValueConst value) {
    const translated *held = JS_GetOpaque(value, translated_class);
    return held ? (vx_bytes){held->phrase, held->size} : (vx_bytes){0};
}

JSValue vx_js_new_phrase(vx_script *script, vx_bytes phrase) {
    JSValue object = JS_NewObjectClass(script->js, (int)translated_class);
    translated *held =
        JS_IsException(object) ? NULL : js_malloc(script->js, sizeof *held + phrase.size);
    if (!held) {
        JS_FreeValue(script->js, object);
        return JS_EXCEPTION;
    }
    held->size = phrase.size;
    memcpy(held->phrase, phrase.data, phrase.size);
    JS_SetOpaque(object, held);
    return object;
}

JSValue vx_js_new_translated(vx_script *script, const char *mod, const char *source) {
    vx_writer phrase = {0};
    JSValue object = vx_write_translated_phrase(&phrase, mod, source, (vx_bytes){0})
                         ? JS_ThrowRangeError(script->js, "%s", vx_error_message())
                         : vx_js_new_phrase(script, vx_writer_bytes(&phrase));
    vx_writer_free(&phrase);
    return object;
}

vx_err vx_js_phrase(vx_js_call *call, JSValueConst value, const char *what, size_t max_size,
                    vx_writer *out) {
    char text[VX_MAX_NOTICE + 1];
    const vx_bytes phrase = vx_js_phrase_of(value);
    if (phrase.size) {
        vx_write_raw(out, phrase.data, phrase.size);
        return VX_OK;
    }
    VX_ASSERT(max_size < sizeof text);
    VX_TRY(vx_js_string(call, value, what, text, max_size + 1));
    vx_write_plain_phrase(out, text);
    return VX_OK;
}

static const vx_locales *locales_of(const vx_js_call *call) {
    return call->game ? &call->game->assets->locales : NULL;
}

vx_err vx_js_text_in(vx_js_call *call, JSValueConst value, const char *what, const char *language,
                     char *text, size_t capacity) {
    const vx_bytes phrase = vx_js_phrase_of(value);
    if (!phrase.size)
        return vx_js_string(call, value, what, text, capacity);
    vx_phrase_render(locales_of(call), phrase, language, text, capacity);
    return VX_OK;
}

vx_err vx_js_text(vx_js_call *call, JSValueConst value, const char *what, const vx_avatar *reader,
                  char *text, size_t capacity) {
    return vx_js_text_in(call, value, what, reader ? reader->language : "", text, capacity);
}

vx_err vx_js_shown_text(vx_js_call *call, JSValueConst value, const char *what,
                        const vx_avatar *reader, bool lines, char *text, size_t capacity) {
    vx_writer phrase = {0};
    const vx_err err = vx_js_phrase(call, value, what, capacity - 1, &phrase);
    if (!err)
        vx_phrase_show(locales_of(call), vx_writer_bytes(&phrase), reader ? reader->language : "",
                       lines, text, capacity);
    vx_writer_free(&phrase);
    return err;
}

/* ---- t() ---- */

typedef struct value_list {
    vx_writer pairs;
    unsigned count;
} value_list;

static vx_err add_value(vx_js_call *call, const char *key, JSValueConst value, void *user) {
    value_list *values = user;
    if (values->count++ == VX_MAX_PHRASE_VALUES)
        return vx_fail(VX_ERR_LIMIT, "a text may have %d values", VX_MAX_PHRASE_VALUES);
    vx_write_string(&values->pairs, key);
    const size_t begun = vx_write_begin_blob(&values->pairs);
    double number;
    if (JS_IsNumber(value)) {
        VX_TRY(vx_js_number(call, value, key, -INFINITY, INFINITY, &number));
        vx_write_number_phrase(&values->pairs, number);
    } else {
        VX_TRY(vx_js_phrase(call, value, key, VX_MAX_NOTICE, &values->pairs));
    }
    vx_write_end_blob(&values->pairs, begun);
    return VX_OK;
}

VX_JS_FUNCTION(translate) {
    char source[VX_MAX_NOTICE + 1];
    VX_TRY(vx_js_string(call, vx_js_arg(call, 0), "the text", source, sizeof source));
    value_list values = {0};
    vx_writer phrase = {0};
    vx_err err = vx_js_each_member(call, vx_js_arg(call, 1), "the values", add_value, &values);
    if (!err)
        err = vx_write_translated_phrase(&phrase, call->script->mod, source,
                                         vx_writer_bytes(&values.pairs));
    if (!err)
        err = vx_js_return(call, vx_js_new_phrase(call->script, vx_writer_bytes(&phrase)));
    vx_writer_free(&values.pairs);
    vx_writer_free(&phrase);
    return err;
}

/* With `magic` it takes a language. JSON.stringify passes toJSON a key instead. */
VX_JS_FUNCTION(to_string) {
    char text[VX_MAX_PHRASE_BYTES];
    vx_language language = {0};
    const vx_bytes phrase = vx_js_phrase_of(call->self);
    if (!phrase.size)
        return vx_fail(VX_ERR_INVALID, "this must be a result of t()");
    if (call->magic && !vx_js_absent(vx_js_arg(call, 0))) {
        VX_TRY(vx_js_string(call, vx_js_arg(call, 0), "the language", text, sizeof text));
        if (text[0])
            VX_TRY(vx_language_parse(text, &language));
    }
    vx_phrase_render(locales_of(call), phrase, language.tag, text, sizeof text);
    return vx_js_return(call, JS_NewString(call->js, text));
}

static void finalize(JSRuntime *runtime, JSValue object) {
    js_free_rt(runtime, JS_GetOpaque(object, translated_class));
}

static void install(vx_script *script) {
    static const vx_js_member members[] = {{"toString", .function = to_string, .magic = true},
                                           {"toJSON", .function = to_string}};
    JS_NewClass(script->runtime, JS_NewClassID(&translated_class),
                &(JSClassDef){"Translated", .finalizer = finalize});
    JSValue prototype = JS_NewObject(script->js);
    vx_js_define(script->js, prototype, members, VX_COUNT(members));
    JS_SetClassProto(script->js, translated_class, prototype);
    vx_js_define(script->js, script->exports, &(vx_js_member){"t", .function = translate}, 1);
}

const vx_script_part vx_text_part = {.install = install};
