/* LMDB trusts its file, and ends the process that reads a missing page. So a doubtful file is read
 * by a child process first. */
#pragma once

#include <stdbool.h>

/* Whether every page in use is there and every record's checksum holds. It changes nothing, and
 * nobody may write meanwhile. */
bool vx_probe_database(const char *directory);
