#include "view/game.h"

#include <stdio.h>
#include <uv.h>

#include "client/transfers.h"
#include "client/worlds.h"
#include "core/log.h"
#include "view/draw_hud.h"
#include "view/first_look.h"
#include "view/screens.h"

enum {
    MAX_MESHING_THREADS = 4,
    STALL_MS = 60000,     /* of loading with no progress at all */
    FAR_CHUNKS_MS = 4000, /* for which a window waits for a server's far chunks */
    GOODBYE_MS = 500,
};

static uint64_t clock_ms(void) {
    return uv_hrtime() / 1000000;
}

void vx_play_notice(vx_play *game, const char *text) {
    vx_chat_log_add(&game->chat, "", text, game->now_ms);
}

static void create_scene(vx_play *game) {
    game->scene = vx_scene_create(game->client, game->pool, game->ui.paint.font);
    game->slots = (vx_slots){.client = game->client,
                             .ui = &game->ui,
                             .artwork = vx_scene_artwork(game->scene),
                             .drop_key = game->options->prefs.keys[VX_ACTION_DROP]};
}

/* Only the chat log and the player's preferences outlast a change of server. */
static void begin_another_visit(vx_play *game) {
    vx_screens_show(game, VX_SCREEN_NONE);
    vx_scene_destroy(game->scene);
    create_scene(game);
    vx_hand_free(&game->hand);
    vx_book_renew(&game->inventory.book);
    game->hand = (vx_hand){0};
    game->edit = (vx_edit_mode){0};
    game->health = game->max_health = 0;
    game->loaded_ms = game->hurt_ms = game->moved_ms = 0;
    game->progress_ms = game->now_ms;
}

static void follow_transfer(vx_play *game, const vx_client_event *event) {
    char notice[VX_ERROR_MESSAGE_SIZE];
    if (event->kind == VX_EVENT_TRANSFER) {
        snprintf(notice, sizeof notice, "Going to %s...", event->name);
    } else if (event->kind == VX_EVENT_STAYED) {
        snprintf(notice, sizeof notice, "Could not go to %s: %s", event->name, event->text);
    } else if (event->kind == VX_EVENT_TRANSFERRED) {
        snprintf(notice, sizeof notice, "You are on %s, at %s", event->name, event->text);
        begin_another_visit(game);
    } else {
        return;
    }
    vx_log_info("%s", notice);
    vx_play_notice(game, notice);
}

static void on_event(void *user, vx_client *client, const vx_client_event *event) {
    (void)client;
    vx_play *game = user;
    follow_transfer(game, event);
    vx_scene_on_event(game->scene, event);
    vx_audio_event(game->audio, event);
    if (event->kind == VX_EVENT_READY)
        game->ready_ms = game->now_ms;
    if (event->kind == VX_EVENT_COMMAND)
        vx_edit_mode_hear(game, event);
    if (event->kind == VX_EVENT_REFUSED && vx_slots_hear_refusal(&game->slots, event->request))
        return;
    if (event->kind == VX_EVENT_ITEMS)
        vx_book_renew(&game->inventory.book);
    if (event->kind == VX_EVENT_LOOK && game->head.placed)
        vx_head_look(&game->head, vx_v3(event->look[0], event->look[1], event->look[2]));
    if (event->kind == VX_EVENT_CHAT)
        vx_chat_log_add(&game->chat, event->name, event->text, game->now_ms);
    else if ((event->kind == VX_EVENT_JOINED || event->kind == VX_EVENT_REFUSED) && *event->text)
        vx_play_notice(game, event->text);
}

static vx_err connect_client(vx_play *game) {
    const vx_view_options *options = game->options;
    vx_client_def def = vx_client_def_default();
    def.server = options->server;
    def.transport = game->standalone.client_end;
    def.name = options->prefs.name;
    def.language = options->prefs.language;
    def.invite = vx_args_string(options->args, "invite", NULL);
    def.user_dir = options->user_dir;
    def.view_distance = (uint8_t)options->prefs.view_distance;
    def.join_timeout_ms = (uint32_t)(options->timeout * 1000);
    def.content = true;
    def.transfers = true;
    def.notices = true;
    def.cache = !def.transport; /* a server in this process has no wire to spare */
    def.on_event = on_event;
    def.user = game;
    game->now_ms = game->progress_ms = clock_ms();
    return (vx_err)vx_client_create(&def, game->now_ms, &game->client);
}

vx_err vx_play_start(vx_play *game, const vx_view_options *options, bool windowed) {
    game->options = options;
    game->windowed = windowed;
    game->show_hud = options->hud;
    vx_canvas_resize(&game->canvas, options->prefs.width, options->prefs.height);
    game->shrink = 1;
    VX_TRY(vx_bindings_load(&game->bindings, &options->prefs, options->user_dir));
    VX_TRY(vx_font_open(options->prefs.font, &game->ui.paint.font));
    if (!options->server)
        VX_TRY(vx_standalone_start(&game->standalone, options->args, options->user_dir));
    unsigned spare_cores = uv_available_parallelism() - 1;
    VX_TRY(vx_pool_create(VX_CLAMP(spare_cores, 1U, MAX_MESHING_THREADS), &game->pool));
    VX_TRY(connect_client(game));
    create_scene(game);
    vx_audio_def audio = {.client = game->client,
                          .play = windowed && options->prefs.sound,
                          .record_path = options->record_audio};
    return audio.play || audio.record_path ? vx_audio_open(&audio, &game->audio) : VX_OK;
}

static void exchange(vx_play *game) {
    if (game->standalone.server)
        vx_standalone_advance(&game->standalone);
    game->now_ms = clock_ms();
    vx_client_update(game->client, game->now_ms);
}

static void leave(vx_play *game) {
    vx_client_leave(game->client);
    exchange(game); /* so that a server in this process hears the last requests */
    for (uint64_t end_ms = clock_ms() + GOODBYE_MS;
         !vx_client_has_left(game->client) && game->now_ms < end_ms; uv_sleep(2))
        exchange(game);
}

/* Keeps the first failure and its message. */
static void keep_first(vx_err *first, char **message, vx_err err) {
    if (err && *first) {
        vx_log_error("%s", vx_error_message());
    } else if (err) {
        *first = err;
        *message = vx_copy_string(vx_error_message());
    }
}

vx_err vx_play_stop(vx_play *game, vx_err err) {
    vx_err first = VX_OK;
    char *message = NULL;
    keep_first(&first, &message, err);
    keep_first(&first, &message, vx_audio_close(game->audio));
    game->audio = NULL;
    if (game->client)
        leave(game);
    vx_scene_destroy(game->scene);
    vx_client_destroy(game->client);
    if (game->pool)
        vx_pool_destroy(game->pool);
    keep_first(&first, &message, vx_standalone_stop(&game->standalone));
    vx_hand_free(&game->hand);
    vx_bindings_free(&game->bindings);
    vx_book_free(&game->inventory.book);
    vx_font_close(game->ui.paint.font);
    vx_ui_free(&game->ui);
    vx_canvas_free(&game->small);
    vx_canvas_free(&game->canvas);
    if (message)
        vx_error_set("%s", message);
    free(message);
    return first;
}

static vx_loading partway(const char *task, uint64_t done, uint64_t total) {
    return (vx_loading){task, total ? (float)done / (float)total : 0, done};
}

vx_loading vx_play_loading(const vx_play *game) {
    vx_client_phase phase = vx_client_phase_of(game->client);
    if (phase < VX_CLIENT_ARRIVING)
        return partway(game->options->server ? "Joining the server" : "Opening the world", 0, 0);
    vx_content_progress content = vx_client_content_progress(game->client);
    if (!content.complete)
        return partway("Fetching textures and sounds", content.bytes_had, content.bytes_wanted);
    bool needs_all =
        !game->windowed || !game->options->server || game->now_ms - game->ready_ms < FAR_CHUNKS_MS;
    vx_scene_progress chunks = vx_scene_progress_of(game->scene);
    if (phase != VX_CLIENT_PLAYING || (needs_all && chunks.meshed < chunks.wanted))
        return partway("Loading the world", chunks.meshed, chunks.wanted);
    return partway(NULL, 1, 1);
}

/* The server gives a new player a look along an axis, which no mouse leaves exactly so. */
static bool is_newcomer(const vx_play *game) {
    vx_client_player player;
    if (!vx_client_get_player(game->client, &player))
        return false;
    const int up_axis = abs(player.up[1]) + 2 * abs(player.up[2]);
    return player.first_look[(up_axis + 1) % 3] == 1;
}

static void choose_first_look(vx_play *game) {
    const bool among_planetoids =
        is_newcomer(game) && vx_first_look_choose(&game->head, vx_client_world(game->client),
                                                  vx_scene_range(game->scene));
    game->show_hint = among_planetoids;
    if (vx_v3_length(game->options->look) > 0)
        vx_head_look(&game->head, game->options->look);
}

static vx_err watch_loading(vx_play *game) {
    vx_loading loading = vx_play_loading(game);
    if (!loading.task) {
        game->loaded_ms = game->now_ms;
        choose_first_look(game);
        vx_log_info("playing as %s", game->options->prefs.name);
        for (size_t i = 0; i < VX_CHAT_LINES; i++)
            game->chat.lines[i].at_ms = game->now_ms;
    } else if (loading.mark != game->progress_mark ||
               vx_client_phase_of(game->client) < VX_CLIENT_ARRIVING) {
        game->progress_mark = loading.mark;
        game->progress_ms = game->now_ms;
    } else if (game->now_ms - game->progress_ms > STALL_MS) {
        return vx_fail(VX_ERR_TIMEOUT, "%s: nothing has arrived for %d s", loading.task,
                       STALL_MS / 1000);
    }
    return VX_OK;
}

static float number_of(const vx_play *game, uint64_t actor, const char *property) {
    const char *json = vx_client_property(game->client, actor, property);
    return json ? strtof(json, NULL) : 0;
}

static void follow_player(vx_play *game, float seconds, bool was_moving) {
    vx_client_player player;
    if (!vx_client_get_player(game->client, &player))
        return;
    if (!game->loaded_ms || was_moving)
        game->head = (vx_head){0}; /* the field may not have arrived before */
    if (was_moving)
        game->moved_ms = game->now_ms;
    float ahead = (float)vx_client_idle_ms(game->client, game->now_ms) / 1000;
    vx_head_follow(&game->head, &player, ahead, seconds);
    /* Health may be another group's, which is no injury. */
    const bool is_entering = was_moving || vx_client_is_moving(game->client);
    float health = number_of(game, player.actor, "base:health.health");
    if (health < game->health && game->loaded_ms && !is_entering)
        game->hurt_ms = game->now_ms;
    game->health = health;
    game->max_health = number_of(game, player.actor, "base:health.max_health");
}

static void listen_from_head(vx_play *game) {
    vx_listener listener = {.forward = vx_head_forward(&game->head),
                            .up = vx_head_crown(&game->head)};
    for (int axis = 0; axis < 3; axis++)
        listener.position[axis] = vx_pos_metres(game->head.eye, axis);
    vx_audio_update(game->audio, &listener, game->now_ms);
}

vx_err vx_play_update(vx_play *game) {
    uint64_t before_ms = game->now_ms;
    const bool was_moving = vx_client_is_moving(game->client);
    exchange(game);
    if (vx_client_phase_of(game->client) == VX_CLIENT_CLOSED)
        return vx_fail(VX_ERR_REFUSED, "%s", vx_client_close_reason(game->client));
    follow_player(game, (float)(game->now_ms - before_ms) / 1000, was_moving);
    vx_scene_update(game->scene, game->now_ms);
    vx_edit_mode_update(game);
    vx_screens_update(game);
    if (!game->loaded_ms)
        VX_TRY(watch_loading(game));
    if (game->loaded_ms)
        listen_from_head(game);
    return VX_OK;
}

bool vx_play_has_played(const vx_play *game, double seconds) {
    return game->loaded_ms && (double)(game->now_ms - game->loaded_ms) >= seconds * 1000;
}

void vx_play_draw(vx_play *game) {
    vx_canvas *canvas = &game->canvas;
    vx_paint_begin(&game->ui.paint, canvas, false);
    game->ui.caret = (vx_rect){0};
    if (!game->loaded_ms || vx_client_phase_of(game->client) == VX_CLIENT_LOGGING_IN) {
        vx_hud_draw_loading(game);
        return;
    }
    if (vx_client_is_moving(game->client)) {
        vx_paint_box(&game->ui.paint, game->ui.paint.clip, VX_NIGHT);
        vx_hud_draw_world_name(game);
        return;
    }
    vx_hand_update(&game->hand, game->client, &game->head);
    vx_camera camera = {.eye = game->head.eye,
                        .forward = vx_head_forward(&game->head),
                        .up = vx_head_crown(&game->head),
                        .zenith = game->head.up,
                        .fov = game->options->prefs.fov};
    const int shrink = game->shrink;
    if (shrink > 1)
        vx_canvas_resize(&game->small, (canvas->width + shrink - 1) / shrink,
                         (canvas->height + shrink - 1) / shrink);
    vx_scene_draw(game->scene, shrink > 1 ? &game->small : canvas, &camera);
    if (game->show_hud)
        vx_hud_draw_outlines(game);
    if (shrink > 1)
        vx_canvas_enlarge(&game->small, shrink, canvas);
    if (game->show_hud)
        vx_hud_draw(game);
    if (game->screen)
        vx_screens_draw(game);
}

void vx_play_count_frame(vx_play *game, float seconds) {
    game->frame_seconds += (seconds - game->frame_seconds) * (game->frame_seconds > 0 ? 0.1f : 1);
}
