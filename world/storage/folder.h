/* A world's folder: the lock that keeps a second server out, and the marker that tells a lost
 * database from a world that never was. */
#pragma once

#include "world/storage/database.h"

/* The world stays locked until `lock`, a file descriptor, is closed or the process ends. */
vx_err vx_folder_open(const vx_store_def *def, int *lock, vx_database **database);
