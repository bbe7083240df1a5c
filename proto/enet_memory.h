/* ENet allocates three times for each message. This keeps what it frees, by size, so that a step
 * reuses the same warm memory. Private to the ENet transport. */
#pragma once

/* Initialises ENet, for the whole process. It may be called again. */
void vx_enet_memory_start(void);
/* Gives back what the calling thread keeps. */
void vx_enet_memory_trim(void);
