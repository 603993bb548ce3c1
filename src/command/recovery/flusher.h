/* Sends files to the disk on a thread of its own, so that no key waits for it. */
#pragma once

typedef struct Flusher Flusher;

/* NULL if there is no thread to be had, which the other two allow. */
Flusher *flusher_start(void);

/* Asks for a file or folder to be flushed. Those that are waiting go in the order first asked. */
void flusher_add(Flusher *flusher, const char *path);

/* Waits for all that was asked for. */
void flusher_stop(Flusher *flusher);
