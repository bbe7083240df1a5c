#include "view/script.h"

#include <strings.h>
#include <uv.h>

#include "core/file.h"
#include "core/text.h"
#include "view/screens.h"

enum { RETRY_MS = 60, FIRST_TIMEOUT_SECONDS = 15, MAX_WAIT_SECONDS = 86400, MAX_WHEEL = 1000 };

/* One try at a step. */
typedef struct attempt {
    vx_view_script *script;
    vx_window_input *input;
    const vx_view_step *step;
    bool waits; /* it is to be tried again */
} attempt;

typedef enum argument { TEXT, OPTIONAL_TEXT, KEY, PATH, SECONDS, CLICKS, VECTOR } argument;

typedef struct vx_view_rule {
    const char *name, *usage;
    argument takes;
    vx_err (*run)(attempt *self);
} vx_view_rule;

/* SDL's number, or 0. */
static uint8_t button_named(const char *name) {
    static const char *const names[] = {"Left button", "Middle button", "Right button"};
    for (size_t i = 0; i < VX_COUNT(names); i++)
        if (strcasecmp(name, names[i]) == 0)
            return (uint8_t)(SDL_BUTTON_LEFT + i);
    return 0;
}

static void send_button(const attempt *self, uint8_t button, bool down) {
    const vx_ui *ui = &self->input->game->ui;
    vx_window_input_take(self->input,
                         &(SDL_Event){.button = {down ? SDL_MOUSEBUTTONDOWN : SDL_MOUSEBUTTONUP,
                                                 .button = button, .x = ui->x, .y = ui->y}});
}

static void send_key(const attempt *self, const char *name, bool down) {
    if (button_named(name)) {
        send_button(self, button_named(name), down);
        return;
    }
    const SDL_Scancode place = SDL_GetScancodeFromName(name);
    const uint16_t bit = place == SDL_SCANCODE_LSHIFT || place == SDL_SCANCODE_RSHIFT ? KMOD_SHIFT
                         : place == SDL_SCANCODE_LCTRL || place == SDL_SCANCODE_RCTRL ? KMOD_CTRL
                                                                                      : 0;
    uint16_t *modifiers = &self->script->modifiers;
    *modifiers = down ? *modifiers | bit : *modifiers & ~bit;
    const SDL_Keysym key = {place, SDL_GetKeyFromName(name), .mod = *modifiers};
    vx_window_input_take(self->input,
                         &(SDL_Event){.key = {down ? SDL_KEYDOWN : SDL_KEYUP, .keysym = key}});
}

static vx_err run_hold(attempt *self) {
    send_key(self, self->step->text, true);
    return VX_OK;
}

static vx_err run_release(attempt *self) {
    send_key(self, self->step->text, false);
    return VX_OK;
}

static vx_err run_key(attempt *self) {
    send_key(self, self->step->text, true);
    return run_release(self);
}

static vx_err run_type(attempt *self) {
    for (const char *rest = self->step->text; *rest;) {
        SDL_Event event = {.type = SDL_TEXTINPUT};
        vx_text_copy(event.text.text, sizeof event.text.text, rest);
        rest += strlen(event.text.text);
        vx_window_input_take(self->input, &event);
    }
    return VX_OK;
}

static vx_err run_say(attempt *self) {
    vx_chat_log_set_typing(&self->input->game->chat, true);
    VX_TRY(run_type(self));
    send_key(self, "Return", true);
    send_key(self, "Return", false);
    return VX_OK;
}

static vx_err run_point(attempt *self) {
    vx_play *game = self->input->game;
    vx_ui *ui = &game->ui;
    if (!*self->step->text)
        return VX_OK;
    ui->sought = self->step->text;
    vx_screens_handle(game, (vx_ui_event){0});
    ui->sought = NULL;
    self->waits = !game->screen || !ui->found;
    if (self->waits)
        return VX_OK;
    vx_ui_focus(ui, ui->found);
    for (int pass = 0; pass < 2; pass++) /* one scrolls it into sight, and one finds it there */
        vx_screens_handle(game, (vx_ui_event){0});
    vx_window_input_take(self->input,
                         &(SDL_Event){.motion = {SDL_MOUSEMOTION, .x = ui->x, .y = ui->y}});
    return VX_OK;
}

static vx_err click(attempt *self, uint8_t button) {
    VX_TRY(run_point(self));
    for (int down = 1; down >= 0 && !self->waits; down--)
        send_button(self, button, down);
    return VX_OK;
}

static vx_err run_click(attempt *self) {
    return click(self, SDL_BUTTON_LEFT);
}

static vx_err run_right_click(attempt *self) {
    return click(self, SDL_BUTTON_RIGHT);
}

static vx_err run_wheel(attempt *self) {
    const SDL_MouseWheelEvent wheel = {SDL_MOUSEWHEEL, .y = -(int)self->step->numbers[0]};
    vx_window_input_take(self->input, &(SDL_Event){.wheel = wheel});
    return VX_OK;
}

static vx_err run_look(attempt *self) {
    const double *way = self->step->numbers;
    vx_head_look(&self->input->game->head, vx_v3(way[0], way[1], way[2]));
    return VX_OK;
}

static vx_err run_aim(attempt *self) {
    vx_head *head = &self->input->game->head;
    vx_pos target;
    if (!vx_pos_of_metres(self->step->numbers, &target))
        return vx_fail(VX_ERR_INVALID, "that is outside the world");
    vx_head_look(head, vx_pos_delta(head->eye, target));
    return VX_OK;
}

static vx_err run_wait(attempt *self) {
    const uint64_t waited_ms = self->input->game->now_ms - self->script->since_ms;
    self->waits = (double)waited_ms < self->step->numbers[0] * 1000;
    return VX_OK;
}

static vx_err run_timeout(attempt *self) {
    self->script->timeout = self->step->numbers[0];
    return VX_OK;
}

static vx_err run_expect(attempt *self) {
    vx_painter *paint = &self->input->game->ui.paint;
    paint->sought = self->step->text;
    paint->seen = false;
    vx_play_draw(self->input->game);
    paint->sought = NULL;
    self->waits = !paint->seen;
    return VX_OK;
}

static vx_err run_expect_no(attempt *self) {
    VX_TRY(run_expect(self));
    self->waits = !self->waits;
    return VX_OK;
}

static vx_err run_screenshot(attempt *self) {
    vx_play *game = self->input->game;
    const vx_scene_progress chunks = vx_scene_progress_of(game->scene);
    self->waits = chunks.meshed < chunks.wanted;
    if (self->waits)
        return VX_OK;
    vx_play_draw(game);
    return vx_canvas_write_png(&game->canvas, self->step->text);
}

static const vx_view_rule rules[] = {
    {"key", "KEY", KEY, run_key},
    {"hold", "KEY", KEY, run_hold},
    {"release", "KEY", KEY, run_release},
    {"type", "TEXT", TEXT, run_type},
    {"say", "TEXT", TEXT, run_say},
    {"point", "NAME", TEXT, run_point},
    {"click", "[NAME]", OPTIONAL_TEXT, run_click},
    {"right-click", "[NAME]", OPTIONAL_TEXT, run_right_click},
    {"wheel", "CLICKS", CLICKS, run_wheel},
    {"look", "X Y Z", VECTOR, run_look},
    {"aim", "X Y Z", VECTOR, run_aim},
    {"wait", "SECONDS", SECONDS, run_wait},
    {"timeout", "SECONDS", SECONDS, run_timeout},
    {"expect", "TEXT", TEXT, run_expect},
    {"expect-no", "TEXT", TEXT, run_expect_no},
    {"screenshot", "FILE", PATH, run_screenshot},
};

static vx_err parse_vector(char *text, double *numbers) {
    char *words[3];
    size_t count;
    if (vx_text_split(text, words, 3, &count) || count != 3)
        return vx_fail(VX_ERR_USAGE, "it takes three numbers");
    for (size_t i = 0; i < 3; i++)
        VX_TRY(vx_parse_float(words[i], -VX_WORLD_LIMIT, VX_WORLD_LIMIT, &numbers[i]));
    return VX_OK;
}

static vx_err parse_argument(vx_view_step *step, char *text) {
    int64_t clicks;
    step->text = text;
    if (!*text && step->rule->takes != OPTIONAL_TEXT)
        return vx_fail(VX_ERR_USAGE, "too few arguments");
    switch (step->rule->takes) {
    case KEY:
        if (button_named(text) || SDL_GetScancodeFromName(text) != SDL_SCANCODE_UNKNOWN)
            return VX_OK;
        return vx_fail(VX_ERR_USAGE, "\"%.40s\" is not a key such as W, Left Shift or Left button",
                       text);
    case PATH:
        return vx_file_check_replaceable(text, VX_PNG_FILE);
    case SECONDS:
        return vx_parse_float(text, 0, MAX_WAIT_SECONDS, step->numbers);
    case CLICKS:
        VX_TRY(vx_parse_int(text, -MAX_WHEEL, MAX_WHEEL, &clicks));
        step->numbers[0] = (double)clicks;
        return VX_OK;
    case VECTOR:
        return parse_vector(text, step->numbers);
    default:
        return VX_OK;
    }
}

static vx_err parse_line(vx_view_script *script, unsigned number, char *line) {
    char *rest = line + strcspn(line, " \t");
    if (!*line || *line == '#')
        return VX_OK;
    if (*rest)
        *rest++ = '\0';
    vx_nearest nearest = {.word = line};
    for (const vx_view_rule *rule = rules; rule < rules + VX_COUNT(rules); rule++) {
        vx_nearest_offer(&nearest, rule->name);
        if (strcasecmp(line, rule->name) != 0)
            continue;
        vx_view_step step = {.rule = rule, .line = number};
        VX_TRY(vx_context(parse_argument(&step, vx_text_trim(rest)), "%s %s", line, rule->usage));
        vx_array_push(&script->steps, step);
        return VX_OK;
    }
    return vx_fail(VX_ERR_USAGE, "unknown step \"%.40s\"; the nearest is %s", line, nearest.best);
}

vx_err vx_view_script_read(const char *path, vx_view_script *script) {
    *script = (vx_view_script){.path = path, .timeout = FIRST_TIMEOUT_SECONDS};
    vx_file file;
    if (vx_file_read(path, VX_MAX_VIEW_SCRIPT, &file))
        return VX_ERR_USAGE;
    vx_err err = vx_text_decode(path, vx_file_bytes(&file), &script->source);
    vx_file_free(&file);
    char *rest = script->source;
    for (unsigned number = 1; !err && rest; number++)
        err = vx_context(parse_line(script, number, vx_text_trim(strsep(&rest, "\n"))), "%s:%u",
                         path, number);
    return err ? VX_ERR_USAGE : VX_OK;
}

void vx_view_script_free(vx_view_script *script) {
    vx_array_free(&script->steps);
    free(script->source);
}

vx_err vx_view_script_advance(vx_view_script *script, vx_window_input *input) {
    const vx_play *game = input->game;
    const vx_view_step *step = &script->steps.items[script->next];
    const bool only_waits = step->rule->run == run_wait;
    if (!only_waits && game->now_ms < script->tried_ms + RETRY_MS)
        return VX_OK;
    if (!script->since_ms)
        script->since_ms = game->now_ms;
    attempt self = {script, input, step, false};
    vx_err err = step->rule->run(&self);
    script->tried_ms = uv_hrtime() / 1000000; /* drawing may have taken a while */
    if (!err && self.waits && !only_waits &&
        (double)(game->now_ms - script->since_ms) > script->timeout * 1000)
        err = vx_fail(VX_ERR_TIMEOUT, "not so after %g s", script->timeout);
    if (!self.waits) {
        script->next++;
        script->since_ms = script->tried_ms = 0;
    }
    return vx_context(err, "%s:%u: %s %s", script->path, step->line, step->rule->name, step->text);
}
