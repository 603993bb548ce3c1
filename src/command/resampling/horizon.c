#include "command/resampling/horizon.h"

#include "eval/study.h"

void report_horizon(Report *report, const Dataset *data, const SplitPlan *plan)
{
    if (!study_forecasts(data, plan)) {
        return;
    }
    const Timeline *line = data->timeline;
    const Naive naive = study_last_naive(data, plan);
    Text method = {}, reach = {};
    naive_describe(&naive, &method);
    if (line->horizon > 0) {
        text_add(&reach, "%zu row%s ahead, as far as %s", line->horizon, text_plural(line->horizon),
                 line->horizon_is_gap ? "the gap" : "the shortest lag");
    } else {
        text_add(&reach, "from the end of training, as no feature is a lag");
    }
    report_field(report, "horizon", line->horizon ? value_integer(line->horizon) : value_null());
    report_field(report, "naive", value_text(method.chars));
    report_line(report, "The baseline forecasts %s: by %s%s.", reach.chars, method.chars,
                plan_count(plan) > 1 ? ", in the last split" : "");
    text_free(&reach);
    text_free(&method);
}
