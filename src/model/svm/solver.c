#include "model/svm/solver.h"

#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { POLL_MILLISECONDS = 20, STUCK_POLLS = 3, MOST_ATTEMPTS = 20 };

/* Memory that both processes see, with room for every row to be a support vector. */
typedef struct {
    atomic_bool finished;
    bool gave_up;
    SupportVectors supports[SOLVER_BATCH];
    double room[];
} Mailbox;

static Mailbox *mailbox_new(const SolverRequest *request, size_t *bytes, Error *error)
{
    const size_t rows = (size_t)request->problem->examples.l;
    const size_t width = request->width;
    const size_t doubles = supports_coefficients(width) * rows + supports_pairs(width);
    const size_t words = 2 * width + rows;
    *bytes =
        sizeof(Mailbox) + request->count * (doubles * sizeof(double) + words * sizeof(uint32_t));
    Mailbox *box = mmap(NULL, *bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (box == MAP_FAILED) {
        error_set(error, "svm needs %s more memory; use fewer rows",
                  number_bytes((double)*bytes).chars);
        return NULL;
    }
    for (size_t i = 0; i < request->count; i++) {
        double *offsets = box->room + i * doubles;
        uint32_t *labels = (uint32_t *)(box->room + request->count * doubles) + i * words;
        box->supports[i] = (SupportVectors){.labels = labels,
                                            .sizes = labels + width,
                                            .sources = labels + 2 * width,
                                            .coefficients = offsets + supports_pairs(width),
                                            .offsets = offsets};
    }
    return box;
}

static void write_supports(const struct svm_model *model, SupportVectors *supports)
{
    const bool classes = model->label != NULL;
    supports->groups = classes ? (size_t)model->nr_class : 1;
    supports->count = (size_t)model->l;
    for (size_t g = 0; g < supports->groups; g++) {
        supports->labels[g] = classes ? (uint32_t)model->label[g] : 0;
        supports->sizes[g] = (uint32_t)(classes ? model->nSV[g] : model->l);
    }
    for (size_t i = 0; i < supports->count; i++) {
        supports->sources[i] = (uint32_t)model->sv_indices[i] - 1;
    }
    if (model->nr_class > 1) {
        for (size_t k = 0; k < supports_coefficients(supports->groups); k++) {
            memcpy(supports->coefficients + k * supports->count, model->sv_coef[k],
                   supports->count * sizeof(double));
        }
        memcpy(supports->offsets, model->rho, supports_pairs(supports->groups) * sizeof(double));
    }
}

static void print_nothing(const char *text)
{
    (void)text;
}

/* All that libsvm writes to standard error is that it gave up. A last byte wakes the parent.
 * Only the forking thread lives on here, so nothing may be called that takes a lock, BLAS included,
 * but for malloc and stdio, whose locks the C library resets. */
[[noreturn]] static void run_child(const SolverRequest *request, Mailbox *box, pid_t parent,
                                   int pipe_end)
{
    sigset_t suspend;
    sigemptyset(&suspend);
    sigaddset(&suspend, SIGTSTP);
    signal(SIGTSTP, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &suspend, NULL);
    /* A failed allocation ends in a crash, which should not leave a copy of the table on disk. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent ||
        dup2(pipe_end, STDERR_FILENO) < 0) {
        _exit(1);
    }
    svm_set_print_string_function(print_nothing);
    struct svm_parameter parameter = request->problem->parameter;
    for (size_t i = 0; i < request->count; i++) {
        parameter.C = request->c_values[i];
        struct svm_model *model = svm_train(&request->problem->examples, &parameter);
        write_supports(model, &box->supports[i]);
        svm_free_and_destroy_model(&model);
    }
    atomic_store(&box->finished, true);
    _exit(write(pipe_end, "", 1) != 1);
}

/* libsvm waits for nothing. A sleeping child has inherited a lock that another thread held at the
 * fork, which allocators other than the C library's, such as the sanitizers', allow. */
static bool is_asleep(pid_t child)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/stat", (int)child);
    FILE *file = fopen(path, "re");
    char line[64] = "";
    const char *name_end = file && fgets(line, sizeof line, file) ? strrchr(line, ')') : NULL;
    if (file) {
        fclose(file);
    }
    return name_end && text_starts_with(name_end, ") S");
}

/* True, with nothing finished, if the child got stuck.
 * Other threads' children may hold the pipe open too, so its end of file cannot be relied on. */
static bool await_child(pid_t child, int pipe_end, Mailbox *box, Job *job, Error *error)
{
    bool running = true;
    bool ok = true;
    int asleep = 0;
    for (bool finished = false; ok && running && !finished && asleep < STUCK_POLLS;) {
        poll(&(struct pollfd){.fd = pipe_end, .events = POLLIN}, 1, POLL_MILLISECONDS);
        running = waitpid(child, NULL, WNOHANG) == 0;
        finished = atomic_load(&box->finished);
        asleep = running && !finished && is_asleep(child) ? asleep + 1 : 0;
        char text[256];
        for (ssize_t size; (size = read(pipe_end, text, sizeof text)) > 0;) {
            box->gave_up |= memchr(text, '\n', (size_t)size) != NULL;
        }
        ok = job_check(job, error);
    }
    if (running) {
        kill(child, SIGKILL);
        while (waitpid(child, NULL, 0) < 0 && errno == EINTR) {
        }
    }
    return ok && (running || atomic_load(&box->finished) ||
                  FAIL(error, "libsvm was killed, probably for want of memory; use fewer rows"));
}

static bool solve_in_child(const SolverRequest *request, Mailbox *box, Job *job, Error *error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0) {
        return FAIL(error, "svm cannot open a pipe: %s; use fewer threads", strerror(errno));
    }
    /* The child must never run this process's signal handlers. */
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    const pid_t parent = getpid();
    const pid_t child = fork();
    if (child == 0) {
        run_child(request, box, parent, ends[1]);
    }
    const int reason = errno;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    const bool ok = child > 0
                        ? await_child(child, ends[0], box, job, error)
                        : FAIL(error, "svm cannot start a process: %s; use fewer threads or rows",
                               strerror(reason));
    close(ends[0]);
    close(ends[1]);
    return ok;
}

static SupportVectors copy_supports(const SupportVectors *own, bool converged, Arena *arena)
{
    const size_t coefficients = supports_coefficients(own->groups) * own->count;
    return (SupportVectors){
        .groups = own->groups,
        .count = own->count,
        .labels = arena_copy(arena, own->labels, own->groups, sizeof(uint32_t)),
        .sizes = arena_copy(arena, own->sizes, own->groups, sizeof(uint32_t)),
        .sources = arena_copy(arena, own->sources, own->count, sizeof(uint32_t)),
        .coefficients = arena_copy(arena, own->coefficients, coefficients, sizeof(double)),
        .offsets = arena_copy(arena, own->offsets, supports_pairs(own->groups), sizeof(double)),
        .converged = converged,
    };
}

bool svm_solve(const SolverRequest *request, SupportVectors *supports, Arena *arena, Job *job,
               Error *error)
{
    struct svm_parameter parameter = request->problem->parameter;
    parameter.C = request->c_values[0];
    const char *objection = svm_check_parameter(&request->problem->examples, &parameter);
    if (objection) {
        return FAIL(error, "libsvm refuses these parameters: %s", objection);
    }
    size_t bytes;
    Mailbox *box = mailbox_new(request, &bytes, error);
    if (!box) {
        return false;
    }
    bool ok = true;
    for (int attempt = 0; ok && !atomic_load(&box->finished); attempt++) {
        ok = attempt < MOST_ATTEMPTS
                 ? solve_in_child(request, box, job, error)
                 : FAIL(error, "libsvm's process hangs; try `option threads=1`");
    }
    for (size_t i = 0; ok && i < request->count; i++) {
        supports[i] = copy_supports(&box->supports[i], !box->gave_up, arena);
    }
    munmap(box, bytes);
    return ok && arena_ok(arena, error);
}
