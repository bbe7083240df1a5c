#include "console.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "bot/bot.h"
#include "core/text.h"
#include "core/thread.h"

enum { MAX_POLLS = 4, WAKE_MS = 20 };

/* What the modules in config/web/pages ask for, and how often. */
static const struct page {
    const char *events;
    bool has_map;
    struct {
        const char *line;
        unsigned seconds;
    } polls[MAX_POLLS];
} pages[] = {
    {"/api/v1/events?kinds=mods", true, {{"area list", 20}}},
    {"/api/v1/events?kinds=mods", false, {{"status", 5}, {"samples 15", 5}, {"countdown", 15}}},
    {"/api/v1/events?kinds=mods,join,leave", false, {{"players", 15}, {"seen", 60}}},
    {"/api/v1/events?kinds=mods,chat,join,leave,log", false, {{NULL, 0}}},
};

static vx_err read_events(vx_bench_console *self, int stream) {
    char bytes[16 * 1024];
    if (poll(&(struct pollfd){.fd = stream, .events = POLLIN}, 1, WAKE_MS) <= 0)
        return VX_OK;
    const ssize_t got = recv(stream, bytes, sizeof bytes, 0);
    if (got <= 0)
        return vx_fail(VX_ERR_IO, "the stream of events ended");
    self->event_bytes += (uint64_t)got;
    return VX_OK;
}

static vx_err stay_open(vx_bench_console *self, const struct page *page, int stream) {
    uint64_t due_ms[MAX_POLLS] = {0}, map_due_ms = 0;
    if (page->has_map)
        VX_TRY(vx_map_screen_open(&self->screen, &self->caller, NULL));
    while (!self->closing) {
        for (size_t i = 0; i < MAX_POLLS && page->polls[i].line; i++) {
            if (vx_bot_now_ms() < due_ms[i])
                continue;
            VX_TRY(vx_bench_http_command(&self->caller, page->polls[i].line, NULL));
            self->commands += self->loaded;
            /* People open their pages at different times, so that a short while gets its share. */
            const unsigned fifths = due_ms[i] ? 5 : 1 + self->number / VX_COUNT(pages) % 5;
            due_ms[i] = vx_bot_now_ms() + (uint64_t)page->polls[i].seconds * 200 * fifths;
        }
        if (page->has_map && vx_bot_now_ms() >= map_due_ms) {
            unsigned wait_ms;
            VX_TRY(vx_map_screen_follow(&self->screen, &wait_ms));
            self->commands += self->loaded;
            map_due_ms = vx_bot_now_ms() + wait_ms;
        }
        self->loaded = true;
        VX_TRY(read_events(self, stream));
    }
    return VX_OK;
}

static void *run(void *argument) {
    vx_bench_console *self = argument;
    const struct page *page = &pages[self->number % VX_COUNT(pages)];
    int stream;
    vx_err err = vx_bench_http_send(&self->caller, page->events, NULL, NULL, &stream);
    if (!err) {
        err = stay_open(self, page, stream);
        close(stream);
    }
    vx_text_copy(self->failure, sizeof self->failure, err ? vx_error_message() : "");
    self->loaded = true;
    return NULL;
}

vx_err vx_bench_console_open(vx_bench_console *console) {
    console->loaded = console->closing = false;
    console->commands = 0;
    console->event_bytes = 0;
    return vx_thread_start(&console->thread, "console", run, console);
}

vx_err vx_bench_console_close(vx_bench_console *console) {
    console->closing = true;
    pthread_join(console->thread, NULL);
    return *console->failure ? vx_fail(VX_ERR_IO, "a console: %s", console->failure) : VX_OK;
}
