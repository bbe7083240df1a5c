#include <inttypes.h>
#include <stdio.h>
#include <strings.h>

#include "core/dates.h"
#include "core/text.h"
#include "server/command/people.h"

const char *vx_arg_peek(const vx_call *call) {
    return call->words[VX_MIN(call->next_word, call->word_count)];
}

const char *vx_arg_word(vx_call *call) {
    return call->next_word < call->word_count ? call->words[call->next_word++] : NULL;
}

size_t vx_args_left(const vx_call *call) {
    return call->word_count - call->next_word;
}

/* Adds the name of the last argument taken to a failure's message. */
static vx_err name_argument(const vx_call *call, vx_err err) {
    if (!err)
        return VX_OK;
    char name[VX_ARGUMENT_NAME_SIZE];
    const size_t index = call->next_word - 1 - call->first_argument + call->arguments_left_out;
    vx_command_argument_name(call->command, index, name);
    return vx_context(VX_ERR_USAGE, "%s", name);
}

vx_err vx_arg_int(vx_call *call, int64_t min, int64_t max, int64_t *value) {
    const char *word = vx_arg_word(call);
    return word ? name_argument(call, vx_parse_int(word, min, max, value)) : VX_OK;
}

/* Takes ~ or ~OFFSET, and adds the offset to `*coordinate`. */
static vx_err arg_offset(vx_call *call, bool whole, double *coordinate) {
    const char *text = vx_arg_word(call) + 1;
    if (!vx_call_in_chat(call))
        return name_argument(call,
                             vx_fail(VX_ERR_USAGE, "~ is where a player stands; give a number"));
    double offset = 0;
    if (*text)
        VX_TRY(name_argument(call, vx_parse_float(text, -VX_WORLD_LIMIT, VX_WORLD_LIMIT, &offset)));
    if (whole && offset != floor(offset))
        return name_argument(call, vx_fail(VX_ERR_USAGE, "\"%.32s\" is not a whole number", text));
    *coordinate += offset;
    if (*coordinate < -VX_WORLD_LIMIT || *coordinate >= VX_WORLD_LIMIT)
        return name_argument(call, vx_fail(VX_ERR_USAGE, "that is outside the world"));
    return VX_OK;
}

static bool relative_is_next(const vx_call *call) {
    return vx_arg_peek(call) && vx_arg_peek(call)[0] == '~';
}

vx_err vx_arg_block_pos(vx_call *call, vx_ivec3 *at) {
    for (int axis = 0; axis < 3 && call->next_word < call->word_count; axis++) {
        if (relative_is_next(call)) {
            double moved = vx_pos_block(call->origin).v[axis];
            VX_TRY(arg_offset(call, true, &moved));
            at->v[axis] = (int32_t)moved;
            continue;
        }
        int64_t coordinate = 0;
        VX_TRY(vx_arg_int(call, -VX_WORLD_LIMIT, VX_WORLD_LIMIT - 1, &coordinate));
        at->v[axis] = (int32_t)coordinate;
    }
    return VX_OK;
}

vx_err vx_arg_float(vx_call *call, double min, double max, double *value) {
    const char *word = vx_arg_word(call);
    return word ? name_argument(call, vx_parse_float(word, min, max, value)) : VX_OK;
}

vx_err vx_arg_duration(vx_call *call, int64_t *ms) {
    const char *word = vx_arg_word(call);
    return word ? name_argument(call, vx_parse_duration(word, ms)) : VX_OK;
}

vx_err vx_arg_text(vx_call *call, char *text, size_t capacity) {
    size_t size = 0;
    for (const char *word; (word = vx_arg_word(call));) {
        if (!vx_text_is_printable(word))
            return name_argument(call, vx_fail(VX_ERR_USAGE, "it holds a control character"));
        size += (size_t)snprintf(text + size, capacity - size, "%s%s", size ? " " : "", word);
        if (size >= capacity)
            return name_argument(call, vx_fail(VX_ERR_USAGE, "it is over %zu bytes", capacity - 1));
    }
    return VX_OK;
}

vx_err vx_arg_pos(vx_call *call, vx_pos *position) {
    if (call->next_word == call->word_count)
        return VX_OK;
    double metres[3] = {0};
    for (int axis = 0; axis < 3; axis++) {
        metres[axis] = vx_pos_metres(call->origin, axis);
        VX_TRY(relative_is_next(call)
                   ? arg_offset(call, false, &metres[axis])
                   : vx_arg_float(call, -VX_WORLD_LIMIT, VX_WORLD_LIMIT, &metres[axis]));
    }
    if (!vx_pos_of_metres(metres, position))
        return vx_fail(VX_ERR_USAGE, "the position is outside the world");
    return VX_OK;
}

vx_err vx_arg_box(vx_call *call, vx_ivec3 *low, vx_ivec3 *high) {
    VX_TRY(vx_arg_block_pos(call, low));
    VX_TRY(vx_arg_block_pos(call, high));
    const vx_ivec3 first = *low, second = *high;
    for (int axis = 0; axis < 3; axis++) {
        low->v[axis] = VX_MIN(first.v[axis], second.v[axis]);
        high->v[axis] = VX_MAX(first.v[axis], second.v[axis]);
    }
    return VX_OK;
}

vx_err vx_arg_block(vx_call *call, vx_block *block) {
    const char *id = vx_arg_word(call);
    if (!id)
        return VX_OK;
    uint16_t type;
    int64_t orientation = 0;
    VX_TRY(vx_block_types_find(call->game->types, id, &type));
    VX_TRY(vx_arg_int(call, 0, VX_ORIENTATIONS - 1, &orientation));
    *block = vx_block_make(type, (unsigned)orientation);
    return VX_OK;
}
