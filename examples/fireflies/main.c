/* Fireflies: the window, and the loop. The saves are in saves.c. */
#define SDL_MAIN_HANDLED
#include "screens.h"

enum { SHORTEST_FRAME_MS = 8 }; /* For a display that gives no vertical sync. */

static void play(SDL_Renderer *renderer, SDL_Texture *texture)
{
    screens_begin();
    for (bool goes_on = true; goes_on;) {
        Uint64 began = SDL_GetTicks64();
        saves_poll();
        goes_on = screens_frame(input_read());

        SDL_UpdateTexture(texture, NULL, canvas, sizeof *canvas);
        SDL_RenderClear(renderer);
        SDL_RenderCopy(renderer, texture, NULL, NULL);
        SDL_RenderPresent(renderer);
        Uint64 taken = SDL_GetTicks64() - began;
        if (taken < SHORTEST_FRAME_MS)
            SDL_Delay((Uint32)(SHORTEST_FRAME_MS - taken));
    }
}

/* These two give NULL, or what went wrong. */

static const char *play_in_window(void)
{
    SDL_Window *window;
    SDL_Renderer *renderer;
    SDL_SetHint(SDL_HINT_RENDER_VSYNC, "1");
    if (SDL_Init(SDL_INIT_VIDEO) < 0 ||
        SDL_CreateWindowAndRenderer(2 * WIDTH, 2 * HEIGHT, SDL_WINDOW_RESIZABLE, &window,
                                    &renderer) < 0)
        return SDL_GetError();
    SDL_SetWindowTitle(window, "Fireflies");
    SDL_RenderSetLogicalSize(renderer, WIDTH, HEIGHT);
    SDL_Texture *texture = SDL_CreateTexture(renderer, SDL_PIXELFORMAT_RGB888,
                                             SDL_TEXTUREACCESS_STREAMING, WIDTH, HEIGHT);
    if (!texture)
        return SDL_GetError();
    play(renderer, texture);
    SDL_DestroyRenderer(renderer);
    SDL_DestroyWindow(window);
    return NULL;
}

static const char *open_manifest_beside_program(void)
{
    char path[4096], *folder = SDL_GetBasePath();
    SDL_snprintf(path, sizeof path, "%skeepsake.json", folder ? folder : "");
    SDL_free(folder);
    return saves_open(path);
}

int main(void)
{
    SDL_SetMainReady();
    const char *failure = open_manifest_beside_program();
    if (!failure)
        failure = play_in_window();
    if (failure) {
        SDL_Log("%s", failure);
        SDL_ShowSimpleMessageBox(SDL_MESSAGEBOX_ERROR, "Fireflies cannot start", failure, NULL);
    }
    saves_close();
    SDL_Quit();
    return failure != NULL;
}
