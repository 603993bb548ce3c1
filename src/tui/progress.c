#include "tui/progress.h"

#include "base/unicode.h"
#include "tui/draw.h"

#include <math.h>

enum { BAR_WIDTH = 20, NARROW_BAR_WIDTH = 8 };

static void add_time(Pace *pace, const Worker *worker, Text *text)
{
    const double left = ceil(pace_left(pace, &worker->job, clock_seconds()));
    if (isnan(left)) {
        text_add(text, "%.0f s so far", floor(clock_seconds() - worker->started));
    } else if (left < 90) {
        text_add(text, "%.0f s left", left);
    } else {
        text_add(text, "%s left", number_duration(left).chars);
    }
}

void progress_draw(Pace *pace, const Worker *worker, const char *what, size_t waiting, int y,
                   int width)
{
    const double done = job_progress(&worker->job);
    const int cells = width >= 80 && waiting == 0 ? BAR_WIDTH : NARROW_BAR_WIDTH;
    Text text = {0};
    text_add(&text, " [");
    for (int i = 0; i < cells; i++) {
        text_add(&text, "%c", i < (int)(done * cells) ? '#' : '.');
    }
    text_add(&text, "] %.0f%%  ", floor(done * 100));
    add_time(pace, worker, &text);
    if (waiting > 0) {
        text_add(&text, "  %zu waiting", waiting);
    }
    text_add(&text, job_cancelled(&worker->job) ? "  stopping" : "  Ctrl-C stops");
    const int x = 1 + draw_text(y, 1, MAX(width - 2 - (int)text.length, 8), what, A_BOLD);
    draw_text(y, x, width - x - 1, text.chars, draw_accent());
    text_free(&text);
}
