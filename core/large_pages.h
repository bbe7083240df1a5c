/* A step with a crowd touches far more pages than the TLB holds. Where the kernel gives large
 * pages only on request, this asks for them. */
#pragma once

/* Call it often from the main thread; it is cheap. It does nothing until the heap has grown by
 * 16 MiB since the first call, so a small process stays small. From then on it covers the main
 * thread's heap. A fork undoes it, so start programs with vfork(). */
void vx_use_large_pages(void);
