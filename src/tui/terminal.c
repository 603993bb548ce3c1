#include "tui/terminal.h"

#include "base/tasks.h"
#include "base/text.h"

#include <curses.h>
#include <fcntl.h>
#include <langinfo.h>
#include <locale.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <term.h>
#include <termios.h>
#include <unistd.h>

#define PASTE_ON "\033[?2004h"
#define PASTE_OFF "\033[?2004l"

static const int fatal_signals[] = {SIGSEGV, SIGBUS,  SIGFPE,  SIGILL,  SIGABRT,
                                    SIGQUIT, SIGXCPU, SIGUSR1, SIGUSR2, SIGALRM};

/* There is one terminal, and a crash handler has to find it. */
static struct {
    FILE *stream;
    int descriptor;
    SCREEN *screen;
    struct termios modes; /* as they were found */
    char farewell[256];   /* the bytes that undo what curses did */
    bool ansi;
    atomic_bool entered;
    pid_t owner;
    struct sigaction former[COUNT_OF(fatal_signals)];
    char signal_stack[SIGNAL_STACK]; /* the main thread's, for when its own has overflowed */
} terminal;

bool terminal_choose_locale(void)
{
    const char *name = setlocale(LC_CTYPE, "");
    if (name && !text_equal(name, "C") && !text_equal(name, "POSIX")) {
        return text_equal(nl_langinfo(CODESET), "UTF-8");
    }
    if (setlocale(LC_CTYPE, "C.UTF-8")) {
        setenv("LC_ALL", "C.UTF-8", 1); /* readline reads it again */
    }
    return false;
}

static void send_text(const char *text)
{
    const ssize_t written = write(terminal.descriptor, text, strlen(text));
    (void)written; /* after a hang-up nobody is there */
}

/* For a crash, or an exit that does not come through terminal_close(). */
static void rescue(void)
{
    if (getpid() == terminal.owner && atomic_exchange(&terminal.entered, false)) {
        send_text(terminal.farewell);
        tcsetattr(terminal.descriptor, TCSANOW, &terminal.modes);
    }
}

static void on_fatal_signal(int number)
{
    rescue();
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++) {
        sigaction(fatal_signals[i], &terminal.former[i], NULL);
    }
    (void)raise(number);
}

/* Without the delays, such as $<2>, that old terminals' descriptions end in. */
static void add_capability(Text *text, const char *name)
{
    const char *value = tigetstr(name);
    if (value) {
        text_add_bytes(text, value, strcspn(value, "$"));
    }
}

static void prepare_rescue(void)
{
    Text farewell = {0};
    add_capability(&farewell, "sgr0");
    add_capability(&farewell, "cnorm");
    add_capability(&farewell, "rmcup");
    text_add(&farewell, "%s\r\n", terminal.ansi ? PASTE_OFF : "");
    (void)snprintf(terminal.farewell, sizeof terminal.farewell, "%s", farewell.chars);
    text_free(&farewell);
    terminal.owner = getpid();
    sigaltstack(&(stack_t){.ss_sp = terminal.signal_stack, .ss_size = SIGNAL_STACK}, NULL);
    const struct sigaction action = {.sa_handler = on_fatal_signal, .sa_flags = SA_ONSTACK};
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++) {
        sigaction(fatal_signals[i], NULL, &terminal.former[i]);
        if (terminal.former[i].sa_handler != SIG_IGN) {
            sigaction(fatal_signals[i], &action, NULL);
        }
    }
    (void)atexit(rescue);
}

/* NULL for a terminal that cannot move its cursor. A name with no description is most likely a new
 * terminal, and those follow xterm. */
static const char *choose_description(void)
{
    const char *const names[] = {getenv("TERM"), "xterm-256color", "xterm", "vt100"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        int described = 0;
        if (names[i] && *names[i] && setupterm(names[i], terminal.descriptor, &described) == OK) {
            const char *move_cursor = tigetstr("cup");
            const bool usable = move_cursor != NULL;
            terminal.ansi = usable && text_starts_with(move_cursor, "\033[");
            del_curterm(cur_term);
            return usable ? names[i] : NULL;
        }
        if (described == 1) { /* as a printer, which setupterm() refuses */
            return NULL;
        }
    }
    return NULL;
}

/* Otherwise `load -` would wait for ever on the terminal, and take the keys that could stop it. */
static void detach_input(void)
{
    const int nothing = isatty(STDIN_FILENO) ? open("/dev/null", O_RDONLY | O_CLOEXEC) : -1;
    if (nothing >= 0) {
        dup2(nothing, STDIN_FILENO);
        close(nothing);
    }
}

bool terminal_open(void)
{
    terminal.stream = fopen("/dev/tty", "r+e");
    if (!terminal.stream) {
        return false;
    }
    terminal.descriptor = fileno(terminal.stream);
    tcgetattr(terminal.descriptor, &terminal.modes);
    const char *description = choose_description();
    terminal.screen = description ? newterm(description, terminal.stream, terminal.stream) : NULL;
    if (!terminal.screen) {
        terminal_close();
        return false;
    }
    prepare_rescue();
    detach_input();
    raw();
    noecho();
    nonl();
    typeahead(-1);
    terminal_enter();
    return true;
}

void terminal_enter(void)
{
    atomic_store(&terminal.entered, true);
    reset_prog_mode();
    send_text(terminal.ansi ? PASTE_ON : "");
    terminal_fit_size();
    clearok(curscr, TRUE);
}

void terminal_leave(void)
{
    send_text(terminal.ansi ? PASTE_OFF : "");
    endwin();
    tcsetattr(terminal.descriptor, TCSADRAIN, &terminal.modes);
    atomic_store(&terminal.entered, false);
}

void terminal_close(void)
{
    if (terminal.screen) {
        terminal_leave();
        delscreen(terminal.screen);
        terminal.screen = NULL;
    }
    (void)fclose(terminal.stream);
}

int terminal_descriptor(void)
{
    return terminal.descriptor;
}

/* LINES and COLUMNS in the environment may be stale, so the terminal itself is asked. */
void terminal_fit_size(void)
{
    struct winsize size;
    if (ioctl(terminal.descriptor, TIOCGWINSZ, &size) == 0 && size.ws_row > 0 && size.ws_col > 0) {
        resize_term(size.ws_row, size.ws_col);
        clearok(curscr, TRUE);
    }
}
