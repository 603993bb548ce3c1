#include "base/pace.h"

#include <math.h>

/* A crumb of progress between two leaps is no pace to go by. */
static const double least_growth = 1.01;

/* The first moments of a job say little about the rest. */
static bool can_foresee(double done, double spent)
{
    return done > 0 && done < 1 && (spent > 3 || (spent > 0.3 && done >= 0.1));
}

/* The parts of a job are weighted by guesses at their cost, so only the last third to half of the
 * time spent is taken as a guide. */
double pace_left(Pace *pace, const Job *job, double now)
{
    const double begun = atomic_load(&job->begun);
    const double done = job_progress(job);
    if (begun != pace->begun || done < pace->done) {
        *pace = (Pace){.begun = begun, .older = {begun, 0}, .newer = {begun, 0}};
    }
    if (done > MAX(pace->done, least_growth * pace->newer.done) &&
        3 * (now - pace->newer.time) > now - begun) {
        pace->older = pace->newer;
        pace->newer = (Milestone){now, done};
    }
    pace->done = done;
    return can_foresee(done, now - begun)
               ? (1 - done) * (now - pace->older.time) / (done - pace->older.done)
               : NAN;
}
