#include "input.h"

/* After a longer gap, such as a laptop's sleep, the world does not try to catch up. */
enum { MOST_TICKS = TICKS_PER_SECOND / 4 };

static bool is_held[SDL_NUM_SCANCODES];

static int ticks_due(void)
{
    static Uint64 taken;
    Uint64 now = SDL_GetTicks64() * TICKS_PER_SECOND / 1000, due = now - taken;
    taken = now;
    return (int)SDL_min(due, MOST_TICKS);
}

static int either_held(SDL_Scancode arrow, SDL_Scancode letter)
{
    return is_held[arrow] || is_held[letter];
}

/* Only some keys repeat: holding Enter must not answer the next question too. */
static SDL_Keycode key_pressed(const SDL_KeyboardEvent *event)
{
    SDL_Keycode key = event->keysym.sym == SDLK_KP_ENTER ? SDLK_RETURN : event->keysym.sym;
    bool repeats = key == SDLK_UP || key == SDLK_DOWN || key == SDLK_BACKSPACE;
    return !event->repeat || repeats ? key : 0;
}

struct input input_read(void)
{
    struct input input = {.ticks = ticks_due()};
    SDL_Event event;
    /* A frame takes one key or one piece of text. Any more wait in the queue, in order. */
    while (!input.key && !*input.text && SDL_PollEvent(&event)) {
        if (event.type == SDL_KEYDOWN || event.type == SDL_KEYUP)
            is_held[event.key.keysym.scancode] = event.type == SDL_KEYDOWN;
        if (event.type == SDL_KEYDOWN)
            input.key = key_pressed(&event.key);
        if (event.type == SDL_TEXTINPUT)
            SDL_strlcpy(input.text, event.text.text, sizeof input.text);
        input.closes_window |= event.type == SDL_QUIT;
    }
    input.controls = (struct controls){
        .dx = either_held(SDL_SCANCODE_RIGHT, SDL_SCANCODE_D) -
              either_held(SDL_SCANCODE_LEFT, SDL_SCANCODE_A),
        .dy = either_held(SDL_SCANCODE_DOWN, SDL_SCANCODE_S) -
              either_held(SDL_SCANCODE_UP, SDL_SCANCODE_W),
        .swings = is_held[SDL_SCANCODE_SPACE],
    };
    return input;
}
