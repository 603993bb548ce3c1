#include "tui/progress.h"

#include "base/unicode.h"
#include "tui/draw.h"

#include <math.h>

enum { BAR_WIDTH = 20, NARROW_BAR_WIDTH = 8 };

static void follow(Progress *progress, const Worker *worker)
{
    const double done = job_progress(&worker->job);
    const char *label = atomic_load(&worker->job.label);
    if (progress->job_started != worker->started) {
        progress->stage_started = worker->started;
    } else if (done < progress->done || label != progress->label) {
        progress->stage_started = clock_seconds();
    }
    progress->job_started = worker->started;
    progress->done = done;
    progress->label = label;
}

/* The first moments of a job say little about the rest. */
static bool can_foresee(double done, double spent)
{
    return done > 0 && done < 1 && (spent > 3 || (spent > 0.3 && done >= 0.1));
}

static void add_time(const Progress *progress, Text *text)
{
    const double spent = clock_seconds() - progress->stage_started;
    if (can_foresee(progress->done, spent)) {
        const double left = ceil(spent * (1 - progress->done) / progress->done);
        if (left < 90) {
            text_add(text, "%.0f s left", left);
        } else {
            text_add(text, "%s left", number_duration(left).chars);
        }
    } else {
        text_add(text, "%.0f s so far", floor(clock_seconds() - progress->job_started));
    }
}

void progress_draw(Progress *progress, const Worker *worker, const char *what, size_t waiting,
                   int y, int width)
{
    follow(progress, worker);
    const int cells = width >= 80 && waiting == 0 ? BAR_WIDTH : NARROW_BAR_WIDTH;
    Text text = {0};
    text_add(&text, " [");
    for (int i = 0; i < cells; i++) {
        text_add(&text, "%c", i < (int)(progress->done * cells) ? '#' : '.');
    }
    text_add(&text, "] %.0f%%  ", floor(progress->done * 100));
    add_time(progress, &text);
    if (waiting > 0) {
        text_add(&text, "  %zu waiting", waiting);
    }
    text_add(&text, job_cancelled(&worker->job) ? "  stopping" : "  Ctrl-C stops");
    const int x = 1 + draw_text(y, 1, MAX(width - 2 - (int)text.length, 8), what, A_BOLD);
    draw_text(y, x, width - x - 1, text.chars, draw_accent());
    text_free(&text);
}
