/* As much of PNG as a server needs, which decodes no picture. Any thread. */
#pragma once

#include "core/file.h"

/* Checks the signature, the picture's size, and that the file has pixels and is not cut short. */
vx_err vx_png_check(const vx_file *file);
