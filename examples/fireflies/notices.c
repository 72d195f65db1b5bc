#include "notices.h"

#include "font.h"
#include "widgets.h"

enum { MOST_NOTICES = 3, NEWS_MS = 2500, TROUBLE_MS = 10000, MARGIN = 7 };

static struct notice {
    enum tone tone;
    char headline[160];
    char detail[160];
    Uint64 ends_at;
} notices[MOST_NOTICES];
static int count;

static void dismiss(int index)
{
    SDL_memmove(&notices[index], &notices[index + 1], (size_t)(--count - index) * sizeof *notices);
}

/* Good news gives way to the next notice, and so does trouble that has come again. */
static void make_room_for(const struct notice *notice)
{
    for (int i = count - 1; i >= 0; i--)
        if (notices[i].tone == NEWS || SDL_strcmp(notices[i].headline, notice->headline) == 0)
            dismiss(i);
    if (count == MOST_NOTICES)
        dismiss(0);
}

void notice_add(enum tone tone, const char *detail, const char *format, ...)
{
    struct notice notice = {tone,
                            .ends_at = SDL_GetTicks64() + (tone == NEWS ? NEWS_MS : TROUBLE_MS)};
    va_list arguments;
    va_start(arguments, format);
    SDL_vsnprintf(notice.headline, sizeof notice.headline, format, arguments);
    va_end(arguments);
    if (detail) {
        SDL_utf8strlcpy(notice.detail, detail, sizeof notice.detail);
        SDL_Log("%s (%s)", notice.headline, detail);
    }
    make_room_for(&notice);
    notices[count++] = notice;
}

/* Returns its top. */
static int draw_notice(struct notice *notice, int bottom)
{
    static const colour colours[] = {[NEWS] = GREEN, [WARNING] = GOLD, [FAILURE] = RED};
    text_fit(notice->detail, WIDTH - 6 * MARGIN);
    int width = SDL_max(text_width(notice->headline), text_width(notice->detail)) + 2 * MARGIN;
    int height = (*notice->detail ? 2 : 1) * LINE_HEIGHT + MARGIN;
    int top = bottom - height;
    draw_panel((struct box){(WIDTH - width) / 2, top, width, height}, colours[notice->tone]);
    draw_centred(WIDTH / 2, top + 5, colours[notice->tone], notice->headline);
    draw_centred(WIDTH / 2, top + 5 + LINE_HEIGHT, GREY, notice->detail);
    return top;
}

void notices_draw(void)
{
    int bottom = HEIGHT - 20;
    for (int i = count - 1; i >= 0; i--) {
        if (SDL_GetTicks64() >= notices[i].ends_at)
            dismiss(i);
        else
            bottom = draw_notice(&notices[i], bottom) - 3;
    }
}
