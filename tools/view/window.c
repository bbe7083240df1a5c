#include "view/window.h"

#include <time.h>
#include <uv.h>

#include "core/file.h"
#include "server/daemon/signals.h"
#include "view/input.h"

/* In a larger window the world is drawn at a half or a third of its size, and enlarged. */
enum { MAX_DRAWN_PIXELS = 1600 * 900, LOADING_FRAME_NS = 50000000 };

static vx_err sdl_failure(const char *verb) {
    return vx_fail(VX_ERR_IO, "cannot %s the window: %s", verb, SDL_GetError());
}

static bool driver_is(const char *name) {
    return strcmp(SDL_GetCurrentVideoDriver(), name) == 0;
}

vx_err vx_display_open(void) {
    SDL_SetHint(SDL_HINT_NO_SIGNAL_HANDLERS, "1");
    bool named = getenv("DISPLAY") || getenv("WAYLAND_DISPLAY") || getenv("SDL_VIDEODRIVER");
    if (!named || SDL_InitSubSystem(SDL_INIT_VIDEO) != 0 ||
        (driver_is("offscreen") && !getenv("SDL_VIDEODRIVER")))
        return vx_fail(VX_ERR_IO, "there is no display to open a window on; --screenshot FILE and "
                                  "--record-audio FILE need none");
    /* X takes pixels as they are, so no graphics driver need be loaded. */
    if (driver_is("x11"))
        SDL_SetHint(SDL_HINT_FRAMEBUFFER_ACCELERATION, "0");
    return VX_OK;
}

void vx_display_close(void) {
    SDL_Quit();
}

static void save_screenshot(vx_play *game) {
    char date[32];
    struct tm local;
    strftime(date, sizeof date, "%Y%m%d-%H%M%S", localtime_r(&(time_t){time(NULL)}, &local));
    char *folder = vx_format("%s/screenshots", game->options->user_dir);
    char *path = vx_format("%s/%s-%03u.png", folder, date, (unsigned)(game->now_ms % 1000));
    bool failed = vx_file_make_dirs(folder) || vx_canvas_write_png(&game->canvas, path);
    char *notice = vx_format("%s%s", failed ? "" : "Saved ", failed ? vx_error_message() : path);
    vx_play_notice(game, notice);
    free(notice);
    free(path);
    free(folder);
}

static vx_err show_frame(vx_window_input *input) {
    vx_play *game = input->game;
    vx_canvas *canvas = &game->canvas;
    SDL_Surface *screen = SDL_GetWindowSurface(input->window);
    if (!screen)
        return sdl_failure("draw in");
    game->shrink = 1;
    while ((int64_t)screen->w * screen->h > (int64_t)MAX_DRAWN_PIXELS * game->shrink * game->shrink)
        game->shrink++;
    vx_canvas_resize(canvas, VX_CLAMP(screen->w, 1, VX_CANVAS_MAX_SIDE),
                     VX_CLAMP(screen->h, 1, VX_CANVAS_MAX_SIDE));
    vx_play_draw(game);
    if (input->wants_screenshot)
        save_screenshot(game);
    input->wants_screenshot = false;
    const vx_rect caret = game->ui.caret;
    if (caret.height) /* where an input method shows its choices */
        SDL_SetTextInputRect(&(SDL_Rect){caret.x, caret.y, caret.width, caret.height});

    SDL_Surface *picture =
        SDL_CreateRGBSurfaceWithFormatFrom(canvas->pixels, canvas->width, canvas->height, 32,
                                           canvas->width * 4, SDL_PIXELFORMAT_RGB888);
    int failed = SDL_BlitScaled(picture, NULL, screen, NULL);
    SDL_FreeSurface(picture);
    /* This fails if the window has just been resized, and the next frame puts that right. */
    SDL_UpdateWindowSurface(input->window);
    return failed ? sdl_failure("draw in") : VX_OK;
}

static void take_events(vx_window_input *input) {
    for (SDL_Event event; SDL_PollEvent(&event);)
        vx_window_input_take(input, &event);
    vx_window_input_apply(input);
}

static bool is_over(const vx_window_input *input) {
    double seconds = input->game->options->seconds;
    return input->game->quit || vx_signals_stop_cause() ||
           (seconds > 0 && vx_play_has_played(input->game, seconds));
}

static vx_err load(vx_window_input *input) {
    vx_play *game = input->game;
    for (uint64_t frame_ns = 0; !game->loaded_ms && !is_over(input); uv_sleep(2)) {
        if (uv_hrtime() >= frame_ns) {
            frame_ns = uv_hrtime() + LOADING_FRAME_NS;
            take_events(input);
            VX_TRY(show_frame(input));
        }
        VX_TRY(vx_play_update(game));
    }
    return VX_OK;
}

static vx_err play(vx_window_input *input) {
    vx_play *game = input->game;
    const uint64_t period_ns = 1000000000 / (uint64_t)game->options->prefs.max_fps;
    if (!game->show_hint)
        vx_play_notice(game, "Esc frees the mouse and shows the keys");
    for (uint64_t start_ns = uv_hrtime(), due_ns = start_ns; !is_over(input);) {
        take_events(input);
        VX_TRY(vx_play_update(game));
        VX_TRY(show_frame(input));
        uint64_t now_ns = uv_hrtime();
        due_ns = VX_MAX(due_ns + period_ns, now_ns);
        nanosleep(&(struct timespec){.tv_nsec = (long)(due_ns - now_ns)}, NULL);
        now_ns = uv_hrtime();
        vx_play_count_frame(game, (float)(now_ns - start_ns) / 1e9f);
        start_ns = now_ns;
    }
    return VX_OK;
}

vx_err vx_window_run(vx_play *game) {
    vx_window_input input = {.game = game};
    input.window = SDL_CreateWindow("voxel-view", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED,
                                    game->canvas.width, game->canvas.height, SDL_WINDOW_RESIZABLE);
    if (!input.window)
        return sdl_failure("open");
    vx_err err = load(&input);
    if (!err)
        err = play(&input);
    SDL_DestroyWindow(input.window);
    return err;
}
