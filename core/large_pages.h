/* A thousand bots hold about a gigabyte, and each visits its part once in a step. With small pages
 * nearly every access then misses the TLB. */
#pragma once

/* Asks the kernel to back the heap with large pages from now on, where it allows that. Call it
 * again as the heap grows; it is cheap. A fork undoes it, so start programs with vfork(). */
void vx_use_large_pages(void);
