#include "bot/script.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/file.h"
#include "core/log.h"
#include "core/text.h"
#include "proto/packets.h"
#include "world/blocks/block.h"

static const char SPACES[] = " \t\r\v\f";

/* Cuts the next word off `*rest`. It is empty at the end of the line or at a comment. */
static const char *take_word(char **rest) {
    char *word = *rest + strspn(*rest, SPACES);
    if (*word == '#')
        *word = '\0';
    *rest = word + strcspn(word, SPACES);
    if (**rest)
        *(*rest)++ = '\0';
    return word;
}

static vx_err parse_text(char *rest, vx_step *step) {
    rest += strspn(rest, SPACES);
    size_t size = strlen(rest);
    while (size && strchr(SPACES, rest[size - 1]))
        rest[--size] = '\0';
    if (size == 0 || size > VX_MAX_CHAT)
        return vx_fail(VX_ERR_USAGE, "the text has %zu bytes, not 1 to %d", size, VX_MAX_CHAT);
    if (!vx_text_is_printable(rest))
        return vx_fail(VX_ERR_USAGE, "the text has control characters or is not UTF-8");
    step->text = vx_copy_string(rest);
    return VX_OK;
}

static vx_err parse_word(char letter, int axis, const char *word, vx_step *step) {
    int64_t coordinate;
    switch (letter) {
    case 'b':
        VX_TRY(vx_parse_int(word, -VX_WORLD_LIMIT, VX_WORLD_LIMIT - 1, &coordinate));
        step->at[axis] = (int32_t)coordinate;
        return VX_OK;
    case 'p':
        return vx_parse_float(word, -VX_WORLD_LIMIT, VX_WORLD_LIMIT, &step->point[axis]);
    case 'i':
        return vx_id_parse(word, "base", &step->id);
    case 'l':
        return vx_parse_int(word, 0, VX_MAX_LIGHT, &step->number);
    case 'n':
        return vx_parse_int(word, 0, INT32_MAX, &step->number);
    default:
        return vx_parse_int(word, 0, VX_ORIENTATIONS - 1, &step->number);
    }
}

static vx_err parse_arguments(char *rest, vx_step *step) {
    for (const char *letter = step->rule->arguments; *letter; letter++) {
        if (*letter == 'T' && !rest[strspn(rest, SPACES)])
            return VX_OK;
        if (*letter == 't' || *letter == 'T')
            return parse_text(rest, step);
        for (int axis = 0; axis < (strchr("bp", *letter) ? 3 : 1); axis++) {
            const char *word = take_word(&rest);
            if (*word)
                VX_TRY(parse_word(*letter, axis, word, step));
            else if (islower((unsigned char)*letter))
                return vx_fail(VX_ERR_USAGE, "too few arguments");
        }
    }
    return *take_word(&rest) ? vx_fail(VX_ERR_USAGE, "too many arguments") : VX_OK;
}

static vx_err parse_step(vx_bot_script *script, char *rest) {
    vx_step step = {.line = script->lines};
    const char *name = take_word(&rest);
    if (!*name)
        return VX_OK;
    step.optional = strcasecmp(name, "try") == 0;
    if (step.optional)
        name = take_word(&rest);
    step.optional |= script->typed;
    vx_nearest nearest = {.word = name};
    for (step.rule = vx_step_rules; step.rule->name; step.rule++) {
        if (strcasecmp(name, step.rule->name) == 0) {
            VX_TRY(vx_context(parse_arguments(rest, &step), "%s", step.rule->usage));
            vx_array_push(&script->steps, step);
            return VX_OK;
        }
        vx_nearest_offer(&nearest, step.rule->name);
    }
    return vx_fail(VX_ERR_USAGE, "unknown step \"%.40s\"; the nearest is %s", name, nearest.best);
}

static vx_err parse_line(vx_bot_script *script, const uint8_t *bytes, size_t size) {
    if (size > VX_MAX_SCRIPT_LINE)
        return vx_fail(VX_ERR_USAGE, "the line is longer than %d bytes", VX_MAX_SCRIPT_LINE);
    char *line;
    if (vx_text_decode(script->name, (vx_bytes){bytes, size}, &line))
        return vx_fail(VX_ERR_USAGE, "the line is not UTF-8, or holds a NUL");
    vx_err err = parse_step(script, line);
    free(line);
    return err;
}

/* Parses the first line of `text` and cuts it off. */
static vx_err take_line(vx_bot_script *script, vx_bytes *text) {
    const uint8_t *end = memchr(text->data, '\n', text->size);
    size_t size = end ? (size_t)(end - text->data) : text->size;
    script->lines++;
    if (vx_context(parse_line(script, text->data, size), "%s:%u", script->name, script->lines)) {
        if (!script->typed)
            return VX_ERR_USAGE;
        vx_log_warning("%s", vx_error_message());
    }
    size += end != NULL;
    *text = (vx_bytes){text->data + size, text->size - size};
    return VX_OK;
}

static vx_err read_whole(vx_bot_script *script, const char *path) {
    vx_file file;
    if (vx_file_read(path, VX_MAX_SCRIPT_SIZE, &file))
        return VX_ERR_USAGE;
    char *decoded;
    vx_err err = vx_text_decode(path, vx_file_bytes(&file), &decoded);
    vx_file_free(&file);
    if (err)
        return VX_ERR_USAGE;
    for (vx_bytes text = vx_text_bytes(decoded); !err && text.size;)
        err = take_line(script, &text);
    free(decoded);
    return err;
}

vx_err vx_bot_script_open(const char *path, vx_bot_script *script) {
    *script = (vx_bot_script){.name = path, .fd = -1};
    struct stat status;
    if (strcmp(path, "-") == 0)
        *script = (vx_bot_script){.name = "standard input", .fd = dup(STDIN_FILENO)};
    else if (stat(path, &status) == 0 && (S_ISFIFO(status.st_mode) || S_ISCHR(status.st_mode)))
        script->fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    else
        return read_whole(script, path);
    if (script->fd < 0)
        return vx_file_fail("open", script->name);
    script->typed = isatty(script->fd);
    return VX_OK;
}

static void end_input(vx_bot_script *script) {
    if (script->fd >= 0)
        close(script->fd);
    script->fd = -1;
}

static void drop_steps(vx_bot_script *script) {
    VX_EACH (step, &script->steps)
        free(step->text);
    script->steps.count = script->next = 0;
}

static bool has_line(const vx_bot_script *script, vx_bytes text) {
    return text.size &&
           (script->fd < 0 || text.size > VX_MAX_SCRIPT_LINE || memchr(text.data, '\n', text.size));
}

static vx_err read_waiting_input(vx_bot_script *script) {
    if (script->fd < 0 || poll(&(struct pollfd){.fd = script->fd, .events = POLLIN}, 1, 0) <= 0)
        return VX_OK;
    uint8_t bytes[VX_MAX_SCRIPT_LINE];
    ssize_t size = read(script->fd, bytes, sizeof bytes);
    if (size < 0)
        return errno == EINTR || errno == EAGAIN ? VX_OK : vx_file_fail("read", script->name);
    if (size == 0)
        end_input(script);
    vx_write_raw(&script->unread, bytes, (size_t)size);
    return VX_OK;
}

/* Parses no further than one step, so that the steps before a bad line still run. */
static vx_err read_step(vx_bot_script *script) {
    drop_steps(script);
    if (!has_line(script, vx_writer_bytes(&script->unread)))
        VX_TRY(read_waiting_input(script));
    vx_bytes text = vx_writer_bytes(&script->unread);
    while (script->steps.count == 0 && has_line(script, text))
        VX_TRY(take_line(script, &text));
    if (text.size)
        memmove(script->unread.data, text.data, text.size);
    script->unread.size = text.size;
    return VX_OK;
}

vx_err vx_bot_script_next(vx_bot_script *script, const vx_step **step) {
    if (script->next == script->steps.count)
        VX_TRY(read_step(script));
    *step = script->next < script->steps.count ? &script->steps.items[script->next++] : NULL;
    return VX_OK;
}

void vx_bot_script_close(vx_bot_script *script) {
    end_input(script);
    drop_steps(script);
    vx_array_free(&script->steps);
    vx_writer_free(&script->unread);
}
