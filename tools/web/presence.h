/* Tells the daemon where the console is, for its login links, and logs when it comes and goes. */
#pragma once

#include <time.h>

#include "web/site.h"

/* All zeroes at first. */
typedef struct vx_web_presence {
    unsigned status;      /* of the last try */
    struct timespec made; /* when the daemon that was told made its socket */
    unsigned checks_left; /* until it is told again anyway */
} vx_web_presence;

enum { VX_WEB_PRESENCE_CHECK_MS = 250 };

void vx_web_presence_check(vx_web_presence *presence, const vx_web_site *site);
