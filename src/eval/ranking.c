#include "eval/ranking.h"

#include "num/sort.h"

#include <math.h>

bool rank_separation(double *members, size_t member_count, double *others, size_t other_count,
                     Separation *separation, Error *error)
{
    if (!sort_doubles(members, member_count, error) || !sort_doubles(others, other_count, error)) {
        return false;
    }
    if (isnan(members[member_count - 1]) || isnan(others[other_count - 1])) {
        *separation = (Separation){NAN, NAN};
        return true;
    }
    /* Counted in pairs of a member and another, which is exact. The gap between the two
     * distributions is widest just before or just after some member's score. */
    const double m = (double)member_count;
    const double n = (double)other_count;
    double wins = 0;
    double widest = 0;
    for (size_t i = 0, below = 0; i < member_count;) {
        const double score = members[i];
        const size_t first = i;
        while (below < other_count && others[below] < score) {
            below++;
        }
        const size_t beaten = below;
        while (below < other_count && others[below] == score) {
            below++;
        }
        while (i < member_count && members[i] == score) {
            i++;
        }
        wins += (double)(i - first) * (double)(beaten + below) / 2;
        const double before = fabs((double)beaten * m - (double)first * n);
        const double after = fabs((double)below * m - (double)i * n);
        widest = MAX(widest, MAX(before, after));
    }
    *separation = (Separation){wins / (m * n), widest / (m * n)};
    return true;
}
