/* costs: what the two kinds of mistake cost. */
#include "command/derived.h"

#include <math.h>
#include <strings.h>

static bool read_costs(Call *call, Costs *costs)
{
    if (call->words.count > 0) {
        *costs = (Costs){0};
        return (strcasecmp(call->words.items[0].text, "off") == 0 && call->options.count == 0) ||
               FAIL(call->error, "`costs` takes fp= and fn=, as in `costs fp=1 fn=10`; or off");
    }
    const Dataset *data = call_dataset(call);
    if (!data) {
        return false;
    }
    if (data->class_count != 2) {
        return FAIL(call->error,
                    "costs are of mistakes between two classes, and '%s' %s; `derive` a column "
                    "that is 1 for the cases that matter, and make it the target",
                    data->target_name, data->class_count > 0 ? "has more" : "is a number");
    }
    const Costs before = costs_are_set(costs) ? *costs : (Costs){1, 1};
    *costs = (Costs){call_given(call, "fp") ? call_option(call, "fp")->number : before.false_alarm,
                     call_given(call, "fn") ? call_option(call, "fn")->number : before.miss};
    return true;
}

static bool run_costs(Call *call)
{
    Costs costs = call->state->target.costs;
    if (call->words.count + call->options.count > 0) {
        if (!read_costs(call, &costs)) {
            return false;
        }
        call_edit(call)->target.costs = costs;
    }
    const bool set = costs_are_set(&costs);
    report_field(call->report, "fp", value_number(set ? costs.false_alarm : NAN));
    report_field(call->report, "fn", value_number(set ? costs.miss : NAN));
    if (!set) {
        report_line(call->report, "no costs are set; `costs fp=1 fn=10` sets some");
        return true;
    }
    report_line(call->report, "a false alarm costs %s and a miss %s%s",
                number_exact(costs.false_alarm).chars, number_exact(costs.miss).chars,
                spec_number(call->state->spec, "threshold") == 0.5
                    ? "; `set threshold=cost` decides by that"
                    : "");
    return true;
}

const Command costs_command = {
    .name = "costs",
    .usage = "[off]",
    .summary = "say what a false alarm and a miss cost",
    .details =
        "With two classes, this defines the metric `cost`, a mean for each row, which then leads "
        "unless another is chosen. The baseline's is that of the cheaper of always and never "
        "predicting the positive class. Costs stay until the target changes.\n\nThey change no "
        "prediction by themselves. `set threshold=cost` chooses the cheapest threshold inside each "
        "fit, and `plot threshold` shows the alternatives. `auto`, and `compare` without words, "
        "give their models the threshold fp / (fp + fn).\n\n"
        "  costs fp=1 fn=10; set threshold=cost; kfold",
    .options =
        PARAM_SPECS(&(const ParamSpec){"fp", PARAM_REAL, .low = 0, .high = 1e15, .above_low = true,
                                       .help = "the cost of a false positive; 1 at first"},
                    &(const ParamSpec){"fn", PARAM_REAL, .low = 0, .high = 1e15, .above_low = true,
                                       .help = "the cost of a false negative; 1 at first"}),
    .most_words = 1,
    .needs_table = true,
    .sets = true,
    .run = run_costs,
};
