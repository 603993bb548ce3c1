/* The terminal is given back even when the stack has overflowed. */
#include "base/tasks.h"
#include "tui/terminal.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

static size_t descend(size_t depth) /* NOLINT(misc-no-recursion) */
{
    volatile size_t frame[64] = {depth};
    return depth == SIZE_MAX ? 0 : descend(depth + 1) + frame[0];
}

static void *overflow(void *depth)
{
    *(size_t *)depth = descend(0);
    return NULL;
}

static void crash_on(const char *device, bool in_thread)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    setrlimit(RLIMIT_STACK, &(struct rlimit){1 << 20, 1 << 20});
    (void)signal(SIGSEGV, SIG_DFL); /* not cmocka's handler, nor a sanitizer's */
    setenv("TERM", "xterm", 1);
    size_t depth;
    pthread_t thread;
    if (setsid() < 0 || open(device, O_RDWR) < 0 || !terminal_open()) {
        return;
    }
    if (!in_thread) {
        overflow(&depth);
    } else if (thread_start(&thread, overflow, &depth)) {
        pthread_join(thread, NULL);
    }
}

static void check_restored(bool in_thread)
{
    const int master = posix_openpt(O_RDWR | O_NOCTTY);
    assert_true(master >= 0 && grantpt(master) == 0 && unlockpt(master) == 0);
    const pid_t child = fork();
    if (child == 0) {
        crash_on(ptsname(master), in_thread);
        _exit(EXIT_FAILURE);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGSEGV);

    struct termios modes;
    assert_int_equal(tcgetattr(master, &modes), 0);
    assert_true(modes.c_lflag & ICANON);
    assert_true(modes.c_lflag & ECHO);
    close(master);
}

static void on_the_main_thread(void **state)
{
    (void)state;
    check_restored(false);
}

static void on_a_worker(void **state)
{
    (void)state;
    check_restored(true);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(on_the_main_thread),
                                       cmocka_unit_test(on_a_worker)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
