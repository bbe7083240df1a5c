#include "server/daemon/console.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>
#include <uv.h>

#include "core/log.h"
#include "core/text.h"
#include "proto/control.h"
#include "server/remote/remote.h"

enum { LINE_SIZE = 4097, BACKGROUND_RETRY_MS = 500, FINISH_S = 2 }; /* a terminal gives 4096 */

static pthread_mutex_t running_command = PTHREAD_MUTEX_INITIALIZER;

/* Takes the options that the words begin with. */
static void take_options(vx_remote_command *command) {
    for (size_t used = 1; command->count && used; command->words += used, command->count -= used) {
        const char *word = command->words[0];
        used = 1;
        if (strcmp(word, "--json") == 0)
            command->as_json = true;
        else if (strncmp(word, VX_WORLD_OPTION "=", strlen(VX_WORLD_OPTION "=")) == 0)
            command->world = strchr(word, '=') + 1;
        else if (strcmp(word, VX_WORLD_OPTION) == 0 && command->count > 2)
            command->world = command->words[used++];
        else
            used = 0;
    }
}

static vx_err run_line(vx_remote_command command, char *line) {
    char *words[VX_CONTROL_MAX_WORDS];
    line = vx_text_trim(line);
    VX_TRY(vx_text_split(line + (*line == '/'), words, VX_COUNT(words), &command.count));
    command.words = (const char *const *)words;
    take_options(&command);
    if (command.count && strcmp(command.words[command.count - 1], "--json") == 0) {
        command.as_json = true;
        command.count--;
    }
    return command.count ? vx_remote_run(&command) : VX_OK;
}

/* A terminal gives one line to a read. False once it has no more. */
static bool read_line(char line[LINE_SIZE]) {
    for (;;) {
        ssize_t got = read(STDIN_FILENO, line, LINE_SIZE - 1);
        if (got > 0) {
            line[got] = '\0';
            return true;
        }
        if (got == 0 || !isatty(STDIN_FILENO))
            return false;
        uv_sleep(BACKGROUND_RETRY_MS); /* the process is in the background */
    }
}

static void *serve(void *user) {
    vx_remote_command *command = user;
    char line[LINE_SIZE];
    while (read_line(line)) {
        pthread_mutex_lock(&running_command);
        if (run_line(*command, line))
            fprintf(stderr, "%s\n", vx_text_escape(line, sizeof line, vx_error_message()));
        pthread_mutex_unlock(&running_command);
    }
    vx_log_info("the console is closed, and the server goes on");
    free((char *)command->user_dir);
    free(command);
    return NULL;
}

void vx_console_start(const char *user_dir, bool as_json) {
    if (!isatty(STDIN_FILENO))
        return;
    signal(SIGTTIN, SIG_IGN); /* or reading would stop a server that runs in the background */
    vx_remote_command *command = VX_NEW(vx_remote_command);
    *command = (vx_remote_command){.user_dir = vx_copy_string(user_dir), .as_json = as_json};
    pthread_t thread;
    int failure = pthread_create(&thread, NULL, serve, command);
    if (failure) {
        vx_log_warning("there is no console: %s", strerror(failure));
        free((char *)command->user_dir);
        free(command);
        return;
    }
    pthread_detach(thread);
    vx_log_info("type commands here; \"help\" lists them");
}

void vx_console_finish(void) {
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += FINISH_S;
    if (pthread_mutex_timedlock(&running_command, &deadline) == 0)
        pthread_mutex_unlock(&running_command);
}
