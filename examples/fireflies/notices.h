/* Messages that stay at the foot of the screen for a few seconds, whichever screen it is. */
#ifndef NOTICES_H
#define NOTICES_H

#include <SDL.h>

enum tone { NEWS, WARNING, FAILURE };

/* The `detail`, which may be NULL, goes in small print and in the log. */
void notice_add(enum tone tone, const char *detail, const char *format, ...)
    SDL_PRINTF_VARARG_FUNC(3);

void notices_draw(void);

#endif
