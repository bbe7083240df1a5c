/* Puts one command to the daemon, as the holder of a token. Any thread; it blocks. */
#pragma once

#include "core/memory.h"

typedef struct vx_web_answer {
    unsigned status;   /* HTTP's. 503 means that the daemon is away. */
    char *text, *json; /* never NULL; after a failure, the message and {"error", "message"} */
} vx_web_answer;

/* `token` and `world` may be NULL. */
vx_web_answer vx_web_ask(const char *socket_dir, const char *token, const char *world,
                         const char *const *words, size_t count);
/* For a command that only waits: it is given up once the other end of `client` has closed. */
vx_web_answer vx_web_ask_while_open(int client, const char *socket_dir, const char *token,
                                    const char *const *words, size_t count);
void vx_web_answer_free(vx_web_answer *answer);
/* A failure of voxel-web's own, in the daemon's form. */
vx_web_answer vx_web_failure(unsigned status, const char *message);

/* Waits up to `wait_ms` for the other end of a socket to close. */
bool vx_web_has_closed(int client, int wait_ms);
/* Makes every wait for the daemon end, now and from now on. */
void vx_web_stop_asking(void);
